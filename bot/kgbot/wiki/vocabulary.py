"""What vaults call their parts, in the languages that they are kept in. The likeliest is first.

Names are as `bare_name` gives them.
"""


def _with_pages(*names: str) -> tuple[str, ...]:
    """Chinese joins "pages" to a name without a space."""
    return tuple(name + end for end in ("", "页", "页面", "頁", "頁面") for name in names)


EITHER_SOURCES = (
    *("sources", "source", "来源", "來源", "资料", "資料", "素材", "출처"),
    *("quellen", "fuentes", "fontes", "источники"),
)
"""A folder of sources in some vaults, and of the pages about them in others."""
SOURCE_PAGES = (
    *("sources", "source", "summaries", "source-summaries", "source-notes", "summary"),
    *("references", "literature", "papers"),
    *_with_pages(
        "来源摘要", "來源摘要", "资料摘要", "資料摘要", "素材摘要", "摘要", "来源", "來源"
    ),
    *("要約", "ソース", "요약", "소스", "zusammenfassungen", "resúmenes", "resumos"),
    *EITHER_SOURCES,
)
ENTITIES = (
    *("entities", "entity", *_with_pages("实体", "實體"), "エンティティ", "엔티티", "개체"),
    *("entitäten", "entidades", "entités", "сущности"),
)
CONCEPTS = (
    *("concepts", "concept", "topics", "permanent"),
    *_with_pages("概念", "核心概念", "主题", "主題"),
    *("개념", "주제", "konzepte", "themen", "conceptos", "conceitos", "temas", "концепции"),
)
ANY_PAGES = ("pages", "articles", "notes")
"""Folders that say nothing of their pages' kind."""
RAW = ("raw", "raw-sources", "raws", "原始资料", "原始資料", "原始素材", "clippings")
ARCHIVE = ("archive", "archives", "archived", "processed", "ingested", "归档", "歸檔", "已处理")
"""Where agents move a source once they have read it."""

INDEX = (
    *("index", "wiki-index", "master-index", "索引", "总索引", "總索引", "目录", "目錄", "目次"),
    *("목차", "índice", "indice"),
)
LOG = ("log", "wiki-log", "activity-log", "ingest-log", "日志", "日誌", "操作日志", "操作日誌")

# These are regular expressions.
SOURCE_WORD = (
    r"sources?|references?|citations?|provenance|quellen?|fuentes?|fontes?|источники?|"
    r"(?:source|raw|original)[ _-](?:files?|documents?|materials?|paths?)|raw|"
    r"(?:资料|資料|参考|參考|原始|引用)?(?:来源|來源)(?:文件)?|出处|出處|出典|原文|素材|"
    r"(?:原始|源)(?:文件|文档|檔案?|资料|資料)|(?:参考|參考)(?:资料|資料|文献|文獻)|출처|원본|원문"
)
SUMMARY_WORD = (
    r"summary|description|about|beschreibung|zusammenfassung|descrip|descrição|r[eé]sum|описание|"
    "摘要|简介|簡介|描述|说明|說明|一句[话話]|概要|要約|요약|설명"
)
RECENT_HEADING = (
    r"recent (?:activity|changes|updates|ingests)|"
    r"(?:最近|近期)の?(?:变更|變更|変更|活动|活動|更新|操作)$|최근 ?(?:활동|변경)"
)
