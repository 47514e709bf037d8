"""The English that the correction rules know. Words are stemmed as statements' words are."""


def stem(word: str) -> str:
    """Enough to make "reviews", "reviewing" and "reviewed" meet. Code is left alone."""
    word = _IRREGULAR.get(word, word)
    if not word.isalpha() or len(word) < 4 or word in _UNCUT:
        return word
    for ending, put in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) + len(put) >= 3:
            word = word.removesuffix(ending) + put
            break
    word = word.removesuffix("e") if len(word) > 3 else word
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


_ENDINGS = (
    ("ies", "y"), ("ied", "y"), ("ings", ""), ("ing", ""), ("ed", ""), ("ss", "ss"), ("s", ""),
)  # fmt: skip
_UNCUT = ("note", "site")  # They would become "not" and "sit".
_IRREGULAR = {
    "uses": "use", "used": "use", "using": "use", "goes": "go", "going": "go", "has": "have",
    "had": "have", "doing": "do", "done": "do", "does": "do", "kept": "keep", "sent": "send",
    "built": "build", "written": "write", "held": "hold", "ran": "run", "led": "lead",
    "paid": "pay", "made": "make", "given": "give", "taken": "take", "db": "database",
    "prod": "production", "dev": "development", "repo": "repository", "mac": "macos",
    "locally": "local", "deps": "dependencies", "config": "configuration", "k8s": "kubernetes",
    "w/": "with", "w/o": "without", "max": "maximum", "docs": "documentation", "named": "called",
    "notes": "note", "noted": "note", "sites": "site",
}  # fmt: skip


def stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


BE = frozenset(("is", "are", "am", "be", "been", "being", "was", "were", ":", "="))
PREPOSITIONS = stems("in on at to with by from via through under for of into over as inside")
SELF = stems("i we me us my our you your")
EMPTY = (
    BE
    | PREPOSITIONS
    | SELF
    | stems(
        """the a an do does did have please all any its it this that and also just always ever
    should must can will now currently still get really these days actually up finally
    here every | -> →"""
    )
)
NEGATIONS = stems(
    """not never no stop avoid without hate dislike detest disable forbidden ban prohibit skip omit
    out quit nobody drop"""
)
FEELINGS = stems("like love enjoy fan keen stand hate dislike detest")
# These carry only the polarity of a statement: "likes X" against "hates X".
ATTITUDES = FEELINGS | stems(
    "want prefer favour favor use add include enable allow leave put need fine okay ok welcome"
)
CONDITIONS = stems("if when whenever unless until while except during")

# Different members of one group mean that two statements are about different things.
SETTINGS = (
    stems(
        """production staging development test qa uat sandbox preview demo local ci live canary
        preprod beta"""
    ),
    stems("macos linux windows ubuntu debian fedora alpine arch ios android wsl arm64 x86"),
    stems("main master trunk develop feature hotfix topic"),
    stems("frontend backend mobile desktop web"),
)

# A subject can have many of these at once, so a second says nothing of the first.
MANY = stems(
    """like love enjoy hate dislike know speak support accept depend include allow block ban offer
    expose access member available contain integrate affect cover handle provide export import
    sell send emit publish subscribe watch monitor track follow attend visit trust avoid
    against also see fix open reserve whitelist ignore skip exclude miss flaky learn play
    call talk connect read translate compatible mirror replicate test return throw raise teach
    forward redirect scan check mount patch break fail crash leak reject"""
)
# After one of these there is room for one value: where a thing is, or what it is set to.
ONE = stems(
    """live host base locate pin set store write point default sit reside serve manage
    lead cap limit schedule due measure record license meet wire report save"""
)
# With a number, a version, a day or a path, these too leave room for one.
ONE_IF_EXACT = ONE | stems("run listen use require need target start go keep happen bind stay")
# What a thing has just one of.
ATTRIBUTES = stems(
    """branch editor shell ide terminal browser timezone zone region port host hostname url domain
    address email name title role manager lead owner version level limit timeout threshold size
    length ttl budget deadline theme font layout language locale currency format provider license
    licence os laptop phone engine backend driver runtime framework formatter linter runner bundler
    model strategy policy prefix channel bucket path directory folder database broker cdn registry
    city employer team handle username pronouns colour color style mode algorithm vendor processor
    tracker contact codename keyboard distro platform store gateway system image device day date
    time queue cache warehouse orm ci supplier controller compiler optimizer revision namespace
    scheme protocol encoding type tier plan method convention proxy balancer scheduler master
    commander maintainer venue location office room bank carrier registrar"""
)
SINGLING = stems("default primary main current preferred favourite favorite official only base")
# "Backed up to S3" and "documented in Notion" do not say where the thing itself is.
SIDELINES = stems("back document monitor test encrypt protect describe review approve mirror cache")
ROLES = stems("lead head chair own manage")
# Much can change about each of these: its host, its language, its looks.
WHOLES = stems("app api site website project repository codebase service backend frontend team")
# Whatever runs on one of these usually runs on others too.
PLATFORMS = SETTINGS[1] | stems("chrome firefox safari edge")
# One person holds each of these at a time.
POSTS = stems("lead head chair owner manager master commander captain contact cto ceo charge")
# Days and hours on which someone is free, or something is shut, add up.
PRESENCE = stems("i work off away out close open free busy available unavailable remote holiday")
_PAIRS = """uppercase/lowercase on/off public/private required/optional mandatory/optional
    tabs/spaces light/dark true/false enabled/disabled manual/automatic manually/automatically
    single/double allowed/forbidden allowed/banned required/banned synchronous/asynchronous
    sync/async first/last formal/casual formal/informal british/american absolute/relative
    rebase/merge ascending/descending metric/imperial camelcase/snake_case remote/onsite top/bottom
    named/default small/large strict/lenient"""
OPPOSITES = [stems(pair.replace("/", " ")) for pair in _PAIRS.split()]
OPPOSITES += [
    stems(f"{little} {much}")
    for little in ("short", "brief", "concise", "terse")
    for much in ("long", "detailed", "verbose", "thorough")
]
# Having to ask, as in "check with me first" and "without my OK".
ASKING = stems("ask check confirm confirmation okay ok approval permission sign go-ahead")
AROUND_ASKING = stems("before first go ahead feel free need bother wait fine may whenever")
VERBS = (
    BE
    | ONE_IF_EXACT
    | MANY
    | ROLES
    | stems(
        """have do take last expire refresh retry deploy build install format render work review
    approve prefer want make hold get come rotate log cost ship end close fire trigger wait
    should must can will may find give show put"""
    )
)
# These say only where a thing is or what it is set to, so one may stand for another.
PLACING = (ONE_IF_EXACT - stems("write license manage lead report")) | stems(
    "is do deploy hold come find track"
)
