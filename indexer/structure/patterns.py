"""Regular expressions built from the pattern lists in the rule files."""

import re
from collections.abc import Iterable
from functools import cache

from precedentes_core.errors import Unavailable
from precedentes_core.legal.rule_files import cache_per_rules, load_rules

_PART_REFERENCE = re.compile(r"(?<!\(\?)(?<!\(\?P)<([a-z_]+)>")


@cache_per_rules()
def get_rule_pattern(path: str, template: str = "{}") -> re.Pattern[str]:
    """Return a regex that matches any pattern listed at `path`, which has the form `file.key`.

    The alternation replaces the `{}` in `template`.
    """
    file_name, *keys = path.split(".")
    alternatives = load_rules(file_name)
    for key in keys:
        alternatives = alternatives[key]
    return compile_rule(template.replace("{}", "(?:" + "|".join(alternatives) + ")"), path)


def join_alternatives(alternatives: Iterable[str], file_name: str) -> str:
    """Return a group that matches any of `alternatives`, with the parts of `file_name` expanded."""
    return expand_parts(f"(?:{'|'.join(alternatives)})", file_name)


def expand_parts(pattern: str, file_name: str) -> str:
    """Replace each `<name>` in `pattern` by that list of `[parts]` in the rule file `file_name`."""
    parts = load_rules(file_name)["parts"]
    return _PART_REFERENCE.sub(
        lambda name: join_alternatives(parts[name[1]], file_name) if name[1] in parts else name[0], pattern
    )


@cache
def compile_rule(pattern: str, path: str) -> re.Pattern[str]:
    """Compile `pattern`, or raise `Unavailable` with the rule's `path` if it is invalid."""
    try:
        return re.compile(pattern, re.MULTILINE)
    except re.error as error:
        raise Unavailable(
            "rule_pattern_invalid",
            "The rule {rule} is not a valid regular expression: {cause}.",
            rule=path,
            cause=error.msg,
        ) from None
