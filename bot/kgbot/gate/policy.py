"""The limits that the rules apply. No key turns a rule off."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Policy(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    version: Literal[1]
    auto_merge: bool
    one_judge_is_enough: bool
    allow_inferred: bool
    max_files: int = Field(ge=1)
    max_added_lines: int = Field(ge=1)
    max_page_lines: int = Field(ge=1)
    max_dropped_share: float = Field(ge=0, le=1)
    max_open: int = Field(ge=1)
    max_holds_in_a_row: int = Field(ge=1)

    def and_also(self, other: "Policy") -> "Policy":
        """The stricter of the two in everything. For every key, that is the lower value."""
        return self.model_copy(update={key: min(value, getattr(other, key)) for key, value in self})
