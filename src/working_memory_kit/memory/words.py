"""What search knows about English before it has seen a note. Plain strings, since hooks load this on every prompt."""

# Words that say nothing about a topic.
STOP = frozenset(
    """a about above actually after again ahead all already also always am an and another any anything anyway are aren
    around as at be because been before being below between both but by can cannot could couldn d did didn do does
    doesn doing don done down during each either else even ever every everything few for from further get gets getting
    go goes going gone got had hadn has hasn have haven having he hello her here hey hi him his how i if in instead
    into is isn it its itself just let lets like ll m many may maybe me might more most much must my myself need needed
    needs never no nor not nothing now of off oh ok okay on once one ones only onto or other others our ours ourselves
    out over own per please quite rather re really s same shall she should shouldn since so some someone something
    still such sure t than thank thanks that the their them then there these they thing things this those though
    through to too under until up upon us use used uses using ve very via vs want wanted wants was wasn way we well
    were weren what whatever when where whether which while who whom whose why will with within without won would
    wouldn yeah yes yet you your""".split()  # noqa: SIM905
)

# Words of everyday work, which turn up in any prompt and any note. They count, but prove little alone.
COMMON = frozenset(
    """able accept access across action add address allow alternative answer app appear application apply approach
    argument ask available avoid back bad base begin best better big bit block body bottom branch break bring broken
    bug build bump button call case cause change check choice choose chosen class clean clear clearer click close code
    come command comment commit common complete component conflict consider contain content context continue convert
    copy correct count cover crash create current data date day debug decide decision default define delete describe
    description detail diff difference different directory display doc document draft drop easy edit empty enable end
    enough entry error example exception exist expect explain extra extract fail failure false fast feature field file
    find fine finish first fit fix folder follow format found full function general generate git give good great handle
    happen hard help helper high hold idea implement import improve include increase info information input inside
    issue item keep kind know large last late later latest leave left less level limit line list little live load local
    log long look loop lot low made main make manage mean merge message method minute miss mode model module move name
    new next nice note number object old open option order output page parameter part pass path people pick place plan
    point possible pr previous print problem process program project provide pull push put question quick read readme
    ready real reason rebase recent reduce refactor remove rename repo repository replace report request require resolve
    resource result return revert review right rule run save say script second section see seem select send separate
    service set setup share ship short show side simple simplify single size slow small sort source specific split
    start state status step stop string stuff suggest summarise summarize summary support switch system table take task
    team tell test text think time today tool top tried true try turn two type typo undo unit unused update user value
    variable version view wait warning week whole word work write wrong year yesterday""".split()  # noqa: SIM905
)

# Each line names one thing in the ways that programmers do. A `-` joins the words of a phrase.
_KIN = """
accessibility a11y
address ip cidr
admin administrator
ai llm
alert alarm
analytics telemetry
api endpoint
app application
architecture design
argument arg parameter param flag
async asynchronous background
auth authentication login sign-in sso oauth
authorization permission privilege rbac
aws amazon
backup snapshot restore
browser chrome chromium firefox safari
bucket s3
cache caching memoize
cert certificate tls ssl https
ci continuous-integration pipeline
cli command-line terminal
column field
concurrency parallel thread
config configuration setting preference
container docker
cost price billing expensive
credential secret password token
cron schedule periodic nightly
database db sql
delete remove drop
dependency dep library package
deploy deployment release rollout
deprecate retire sunset
dev development
diagram chart drawing
dialog modal popup
directory dir folder
disk storage volume
dns domain hostname
doc documentation
e2e end-to-end
email mail smtp
encoding charset utf unicode
encrypt encryption crypto
env environment
error exception failure
format formatter
frontend front-end ui gui
backend back-end server
gcp google-cloud
id identifier uuid
image picture photo
infra infrastructure
install setup
instance machine vm host server
js javascript
k8s kubernetes
lb load-balancer elb alb
license licence
link url
lint linter static-analysis
log logger logging
malware virus
metric monitoring observability
migrate migration upgrade
money currency
mongo mongodb
network subnet vpc
null nil nullable
os operating-system
perf performance latency slow speed
postgres postgresql
pr pull-request
prod production
queue job worker
rate-limit throttle
regex regexp regular-expression
repo repository
retry backoff
save store persist
search query lookup
security vulnerability cve
serialize serialization marshal
shortcut hotkey keybinding
style css
timezone time-zone utc
translate translation localization localisation i18n l10n locale
ts typescript
validate validation verify
"""


def kin(word: str) -> list[str]:
    """Return other names for what a word names, as phrases."""
    found: list[str] = []
    if word in _KIN:
        for line in _KIN.split("\n"):
            if word in line and word in (names := line.split()):
                found += [name.replace("-", " ") for name in names if name != word]
    return found


def forms(word: str) -> list[str]:
    """Return a word, and what it could be without a regular ending, for looking it up in the lists above."""
    found = [word]
    for ending, restored in (("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ing", ""), ("ing", "e")):
        if word.endswith(ending) and len(stem := word.removesuffix(ending)) > 1:
            found += [stem + restored, stem[:-1]] if stem[-1] == stem[-2] else [stem + restored]
    return found
