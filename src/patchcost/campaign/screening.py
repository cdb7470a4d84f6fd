"""A campaign with `screen`: what it must be like, and the pairs of mitigations that it boots."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from patchcost.campaign.model import Campaign, Variant
from patchcost.platforms import cmdline, switches
from patchcost.support.yamlfile import Place

# With fewer, there are too few pairs to rank them as well as single boots do.
FEWEST_MITIGATIONS = 6
CONFIRMED = 2  # the costliest, which are then measured alone
# For each mitigation. With the baseline, all of them off and three blocks to confirm, eight take 30 boots.
_PAIRS = 2.4


def singles(campaign: Campaign) -> list[str]:
    """The variants that switch off one mitigation, as opposed to all."""
    return [
        name
        for name, variant in campaign.variants.items()
        if name not in (campaign.baseline, *campaign.pairs)
        and not (variant.control or any(map(switches.turns_all_off, variant.boot_args)))
    ]


def _combined(campaign: Campaign, names: tuple[str, str]) -> Variant:
    baseline, parts = campaign.variants[campaign.baseline], [campaign.variants[name] for name in names]

    def merged(key: str) -> list[str]:
        """With what either adds to the baseline's, and without what either drops."""
        usual, own = getattr(baseline, key), [getattr(part, key) for part in parts]
        words = dict.fromkeys(word for listed in own for word in listed)
        return [word for word in words if word not in usual or all(word in listed for listed in own)]

    changes = {"boot_args": merged("boot_args"), "remove_args": merged("remove_args"), "description": ""}
    return baseline.model_copy(update={**changes, "expect": Variant().expect})


def _can_be_paired(campaign: Campaign, names: tuple[str, str]) -> bool:
    """Not where one switch includes the other: their boot would make both look cheaper than they are."""
    usual, first, second = (
        switches.weakened_by(campaign.variants[name].boot_args) for name in (campaign.baseline, *names)
    )
    return first & second <= usual and not cmdline.contradiction(_combined(campaign, names).boot_args)


def _pairs(campaign: Campaign) -> Sequence[tuple[str, str]]:
    """Each mitigation is in about as many as any other."""
    names = singles(campaign)
    left = [pair for pair in combinations(names, 2) if _can_be_paired(campaign, pair)]
    uses: Counter[str] = Counter()
    chosen = []
    for _ in range(min(len(left), round(_PAIRS * len(names)))):
        chosen.append(pair := min(left, key=lambda pair: uses[pair[0]] + uses[pair[1]]))
        left.remove(pair)
        uses.update(pair)
    return chosen


def problems(campaign: Campaign) -> Iterator[tuple[Place, str]]:
    place = ("screen",)
    if not campaign.attribution:
        yield place, "it is a way to rank mitigations, so it needs `attribution: true`"
    if campaign.blocks == "auto" or campaign.each_host or campaign.profile or campaign.remedies_for:
        yield place, "it does not go with `blocks: auto`, `each_host`, `profile` or `remedies_for`"
    if len(singles(campaign)) < FEWEST_MITIGATIONS:
        yield place, f"with fewer than {FEWEST_MITIGATIONS} single mitigations, measure each alone instead"
    without_args = {
        variant.model_copy(update={"boot_args": [], "remove_args": []}).settings
        for variant in campaign.variants.values()
        if not variant.control
    }
    if len(without_args) > 1:
        yield place, "the variants may differ only in `boot_args` and `remove_args`"
    for name in campaign.variants.keys() & {"+".join(pair) for pair in combinations(singles(campaign), 2)}:
        yield ("variants", name), "a screening needs this name for a pair of its own"


def with_pairs(campaign: Campaign) -> Campaign:
    return campaign.with_pairs({pair: _combined(campaign, pair) for pair in _pairs(campaign)})


def confirming_block_size(campaign: Campaign) -> int:
    return 1 + CONFIRMED + sum(variant.control for variant in campaign.variants.values())


def trials_to_add(campaign: Campaign, blocks: Sequence[Sequence[str]]) -> int:
    """For a host whose only block so far has the pairs: those that will confirm the costliest."""
    has_only_pairs = len(blocks) == 1 and not campaign.pairs.keys().isdisjoint(blocks[0])
    return has_only_pairs * (campaign.most_blocks - 1) * confirming_block_size(campaign)
