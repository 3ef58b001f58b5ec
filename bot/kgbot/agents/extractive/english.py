"""English word classes, enough to find where a noun phrase starts and ends without a tagger."""


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _with_third_person(verbs: frozenset[str]) -> frozenset[str]:
    forms = (
        f"{verb[:-1]}ies"
        if verb.endswith("y") and verb[-2] not in "aeo"
        else f"{verb}es"
        if verb.endswith(("s", "sh", "ch", "o"))
        else f"{verb}s"
        for verb in verbs
    )
    return verbs | frozenset(forms)


TELLTALES = _set(
    "the of and to is are it with for that you from by this has have be at or can which"
)
"""A text in which these are rare is not English."""
SINGULAR = _set("a an each every this another one")
DETERMINERS = SINGULAR | _set("the any its their your our my his her no all some most these")
MODALS = _set("can cannot could may might must shall should will would")
AUXILIARIES = MODALS | _set("is are was were has have had do does did")
PREPOSITIONS = _set(
    """about above across after against along among around as at before behind below beside
    between beyond by despite during for from in inside into like near of off on onto out outside
    over per since than through throughout to toward towards under unlike until up upon versus
    via vs with within without"""
)
SUBORDINATORS = _set(
    "although because if once that though unless when whenever where whether which while who"
)
VERBS = _with_third_person(
    _set(
        """accept add affect agree allow appear apply ask assume avoid become begin believe belong
        bring call carry cause choose come consider consist contain continue create decide define
        depend describe determine differ eat enable ensure exist expect explain fail fall feed find
        follow generate get give go grow happen help hold ignore implement improve include indicate
        introduce involve keep know learn leave let live look lose make mean need obtain occur offer
        perform prefer prevent produce propose provide put raise reach read receive recommend reduce
        refer reject rely remain remove replace represent require run say see seem send serve show
        specify stay suggest support take tell tend think treat try understand use want write"""
    )
) | _set(
    """became began brought built came chosen done fed fell found gave given got grew grown held
    kept knew known led left lost made meant ran rose said saw seen sent shown stood taken took
    went won written wrote"""
)
"""Words that are far more often verbs than nouns."""
STOP_WORDS = (
    DETERMINERS
    | AUXILIARIES
    | PREPOSITIONS
    | SUBORDINATORS
    | _set(
        """again almost already also always and anything be been being best better both but doing
        down either else enough etc even ever everything few five four further having he hence here
        him how however i including instead it itself just least less many me more much neither
        never none nor not nothing now often only or other others otherwise own quite rather same
        she so something sometimes soon still such them themselves then there therefore they those
        three thus together too twice two us using very we well what whom whose why yes yet you"""
    )
)
GENERIC = _set(
    """abstract advantage alternative amount appendix application approach area argument aspect
    attribute author background behavior behaviour benefit case change choice class code command
    comment compatibility concept concern conclusion consideration content context convention data
    day default definition description design detail difference discussion document documentation
    end entry error example exception fact feature field file form format function future goal group
    guide guideline history hour idea implementation implication information input installation
    instance interface introduction issue item key kind level limitation line list mechanism
    metadata method minute module month motivation name note number object option order output
    overview page paper part people person place plan point problem process program project proposal
    purpose question rationale reason recommendation reference requirement result rule scope section
    semantic set side situation software solution spec specification standard step string structure
    style summary support syntax system table term terminology text thing time tip tool type usage
    user value version warning way week work year"""
)
"""Nouns that any document on any subject has. Alone, none of them is a topic."""
EMPTY_HEADS = _set(
    """approach aspect author behavior behaviour case change consideration convention detail
    developer example feature field idea information issue key name number option part people
    problem proposal purpose reason result rule section semantic step support thing usage user
    value way"""
)
"""A phrase that ends in one of these is about its other words: `pruning rules`, `kiln users`."""
VAGUE = _set(
    """actual additional alternative appropriate arbitrary available backward backwards bad basic
    big certain common complete correct corresponding current different earlier entire exact
    existing explicit extra first following full future general good great high important individual
    initial invalid large last later latest little long low main major maximum minimum minor missing
    multiple necessary new next normal old older optional original particular possible previous
    primary proposed real recommended regular rejected relevant required resulting second separate
    several short similar simple single small special specific specified standard third typical
    usual valid various whole"""
)
"""A phrase that starts with one of these points at something; it does not name it."""
CARRIERS = _set("file filename format specification spec")
"""After a name these add nothing: to speak of `the invoice file` is to speak of the invoice."""
FILE_TYPES = _set("cfg conf csv html ini js json lock md py rs sh toml txt xml yaml yml")
