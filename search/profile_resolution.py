"""The profile that one search uses, after the collection, the settings and the request adjust it."""

from collections import defaultdict
from collections.abc import Mapping

from precedentes_core.errors import InvalidInput, get_registered
from precedentes_core.stores.generations import Generation
from search.context import SearchContext
from search.optional_signals import lacks_word2vec, request_word2vec
from search.profiles import BUILT_IN_PROFILES, SHORT_TEXT_PROFILES, Profile
from search.query import Query
from search.request import Options
from search.signals import SIGNALS
from search.text_lengths import classify_text_length

MIN_EXPRESSION_DEPTH = 1000
PASSAGE_SHARE = 0.5  # among some long texts, of the weight of a signal that has a passage signal


def get_built_in_profiles(generation: Generation) -> dict[str, Profile]:
    """Return the built-in profiles. If `generation` has some long texts, all of them read passages."""
    names = SHORT_TEXT_PROFILES if classify_text_length(generation) != "short" else ()
    return BUILT_IN_PROFILES | {name: _share_weights_with_passages(BUILT_IN_PROFILES[name]) for name in names}


def resolve_profile(context: SearchContext, query: Query, options: Options) -> Profile:
    """Return the named or inferred profile, with the overrides of the settings and `options`.

    Weights in `options` take precedence over those in the settings.
    """
    profile_name = options.profile or query.profile
    profiles = get_built_in_profiles(context.generation) | context.config.profiles
    base = get_registered(profiles, profile_name, kind="profile")
    weights = dict(base.weights)
    # Until whitening is fitted, its weight goes to the encoder.
    if "whitened" not in context.generation.dimensions:
        weights["encoder"] = weights.get("encoder", 0) + weights.pop("whitened", 0)
    if profile_name == "report" and "lsa" not in context.generation.dimensions:  # or citations would dominate
        weights["bm25"] = weights.get("bm25", 0) + weights.pop("lsa", 0)
    if options.filters.section:
        weights = _move_weights_to_passages(weights)
    weights |= {**context.weight_overrides, **options.weights}
    if lacks_word2vec(context.generation, weights):
        request_word2vec(context.generation.collection)
    usable_weights = {
        name: weight
        for name, weight in weights.items()
        if get_registered(SIGNALS, name, kind="signal").is_available(context.generation) and weight
    }
    if not any(SIGNALS[name].score for name in usable_weights):
        raise InvalidInput(
            "no_weighted_signal",
            "No usable signal has a weight. Set one, for example for `bm25` or `encoder`.",
        )
    overrides = {
        "weights": usable_weights,
        "fusion": options.fusion or base.fusion,
        "depth": options.depth or _get_default_depth(base, query),
    }
    return Profile.model_validate(base.model_dump() | overrides)


def _get_default_depth(profile: Profile, query: Query) -> int:
    if query.expression:
        return max(profile.depth, MIN_EXPRESSION_DEPTH)
    return (query.keywords and profile.keyword_depth) or profile.depth


def _move_weights_to_passages(weights: Mapping[str, float]) -> dict[str, float]:
    """Return `weights` without the signals that read whole cases, which a section filter cannot limit."""
    moved: dict[str, float] = defaultdict(float)
    for name, weight in weights.items():
        signal = get_registered(SIGNALS, name, kind="signal")
        if target := signal.passage_signal if signal.reads_whole_case else name:
            moved[target] += weight
    return dict(moved) | {"passage_bm25": moved["passage_bm25"] or 1.0}


def _share_weights_with_passages(profile: Profile) -> Profile:
    """Return `profile` with `PASSAGE_SHARE` of each signal's weight given to its passage signal, if any."""
    weights = dict(profile.weights)
    for name, weight in profile.weights.items():
        if passage_signal := SIGNALS[name].passage_signal:
            weights |= {name: (1 - PASSAGE_SHARE) * weight, passage_signal: PASSAGE_SHARE * weight}
    return profile.model_copy(update={"weights": weights})
