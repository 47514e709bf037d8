"""The English that the correction rules know. Words are stemmed as statements' words are."""


def stem(word: str) -> str:
    """Enough to make "reviews", "reviewing" and "reviewed" meet. Code is left alone."""
    word = _IRREGULAR.get(word, word)
    if not word.isalpha() or len(word) < 4:
        return word
    for ending, put in (
        ("ies", "y"),
        ("ied", "y"),
        ("ing", ""),
        ("ed", ""),
        ("ss", "ss"),
        ("s", ""),
    ):
        if word.endswith(ending) and len(word) - len(ending) + len(put) >= 3:
            word = word.removesuffix(ending) + put
            break
    word = word.removesuffix("e") if len(word) > 3 else word
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


_IRREGULAR = {
    "uses": "use", "used": "use", "using": "use", "goes": "go", "going": "go", "has": "have",
    "had": "have", "doing": "do", "done": "do", "kept": "keep", "sent": "send", "built": "build", "written": "write",
    "held": "hold", "ran": "run", "led": "lead", "paid": "pay", "made": "make", "db": "database",
    "prod": "production", "dev": "development", "repo": "repository", "mac": "macos",
    "locally": "local", "deps": "dependencies", "config": "configuration", "k8s": "kubernetes",
}  # fmt: skip


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


BE = frozenset(("is", "are", "am", "be", "been", "being", "was", "were", ":", "="))
PREPOSITIONS = _stems("in on at to with by from via through under for of into over as inside")
SELF = _stems("i we me us my our you your")
EMPTY = (
    BE
    | PREPOSITIONS
    | SELF
    | _stems(
        """the a an do does did have please all any its it this that and also just always ever should
    must can will now currently still get really these days actually up finally here"""
    )
)
NEGATIONS = _stems(
    "not never no stop avoid without hate dislike detest disable disabled forbidden skip omit out quit nobody drop"
)
# These carry only the polarity of a statement: "likes X" against "hates X".
ATTITUDES = _stems(
    "like love enjoy want prefer fan keen stand use add include enable allow leave put need"
)

# Different members of one group mean that two statements are about different things.
SETTINGS = (
    _stems(
        """production staging development test qa uat sandbox preview demo local ci live canary
        preprod nightly beta"""
    ),
    _stems("macos linux windows ubuntu debian fedora alpine arch ios android wsl arm64 x86"),
    _stems("main master trunk develop feature hotfix topic"),
    _stems("frontend backend mobile desktop web"),
)

# A subject can have many of these at once, so a second says nothing of the first.
MANY = _stems(
    """like love enjoy hate dislike know speak support accept depend include allow block ban offer
    expose access member available contain integrate affect cover handle provide export import
    sell send emit publish subscribe listen-for watch monitor track follow attend visit trust avoid
    against tested-on also see fix open reserve whitelist ignore skip exclude miss flaky learn play
    call talk connect read translate compatible mirror replicate"""
)
# After one of these there is room for one value: where a thing is, or what it is set to.
ONE = _stems(
    """live host base locate pin set store write name point default sit reside serve manage
    lead cap limit schedule due measure record license meet wire report"""
)
# With a number, a version, a day or a path, these too leave room for one.
ONE_IF_EXACT = ONE | _stems("run listen use require need target start go keep happen bind stay")
# What a thing has just one of.
ATTRIBUTES = _stems(
    """branch editor shell ide terminal browser timezone zone region port host hostname url domain
    address email name title role manager lead owner version level limit timeout threshold size
    length ttl budget deadline theme font layout language locale currency format provider license
    os laptop phone engine backend driver runtime framework formatter linter runner bundler model
    strategy policy prefix channel bucket path directory folder database broker cdn registry city
    employer team handle username pronouns colour color style mode algorithm vendor processor tool
    tracker contact codename keyboard distro platform store gateway system client library image device day date time"""
)
SINGLING = _stems("default primary main current preferred favourite favorite official only base")
# "Backed up to S3" and "documented in Notion" do not say where the thing itself is.
SIDELINES = _stems(
    "back document monitor test encrypt protect describe review approve mirror cache"
)
ROLES = _stems("lead head chair own")
UNITS = _stems(
    """ms s sec second min minute h hour day week month year kb mb gb tb percent px time request
    character char space line approval reviewer retry replica node worker thread connection item
    row am pm utc cet est pst dollar euro usd eur rps attempt user seat instance core column"""
)
NUMBERS = _stems(
    """one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty
    fifty sixty ninety hundred thousand once twice half"""
)
WHEN = _stems(
    """monday tuesday wednesday thursday friday saturday sunday morning afternoon evening noon
    midnight hourly daily nightly weekly fortnightly biweekly monthly quarterly yearly annually"""
)
MONTHS = _stems(
    """january february march april may june july august september october november december jan
    feb apr jun jul aug sep sept oct nov dec q1 q2 q3 q4"""
)
OPPOSITES = [
    _stems(pair)
    for pair in """uppercase lowercase, on off, public private, required optional, mandatory optional,
    tabs spaces, light dark, short long, brief detailed, concise verbose, terse verbose, true false,
    enabled disabled, open closed, before after, manual automatic, manually automatically, single
    double, allowed forbidden, allowed banned, synchronous asynchronous, sync async, first last,
    formal casual, formal informal, british american, absolute relative, rebase merge, ascending
    descending, metric imperial, camelcase snake_case, remote onsite, top bottom, named default,
    small large, up down, strict lenient, early late""".split(",")
]
# Having to ask, as in "check with me first" and "without my OK".
ASKING = _stems("ask check confirm confirmation okay ok approval permission sign go-ahead")
AROUND_ASKING = _stems("before first go ahead feel free need bother wait fine may")
VERBS = (
    BE
    | ONE_IF_EXACT
    | MANY
    | ROLES
    | _stems(
        """have do does take last expire refresh retry deploy build install format render work review
    approve prefer want make hold get come rotate return log cost ship end close fire trigger wait
    should must can will"""
    )
)
