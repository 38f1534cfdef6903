"""A pair's lifecycle, as a pure function.

The store's lock elects the active instance. These steps only take care never to stop it while
there is no standby to take over.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from contracts.reports import Phase
from controller.brokers import steps
from controller.brokers.decisions import (
    AbandonLiveChange,
    ConfirmLiveChange,
    Decision,
    Fail,
    FailOver,
    Finish,
    KeepUpgrade,
    Relocate,
    Restart,
    RollBack,
    StopRolling,
    Wait,
)
from controller.brokers.steps import (
    STEP_DEADLINE,
    Departure,
    Situation,
    Step,
    cannot_start,
    is_in,
    progress,
)

STORE_DEADLINE = timedelta(minutes=2)  # for the store's database to take a new pair
# A new standby's first tries fail while its partner is still bringing the store.
STANDBY_GRACE = timedelta(seconds=30)

Pair = Sequence[Situation]


def decide(pair: Pair) -> Decision:
    match pair[0].step:
        case Step.CREATING:
            return _creating(pair)
        case Step.RUNNING:
            return _running(pair)
        case Step.FAILED:
            return steps.decide(pair[0])
        case _:
            return _rolling(pair)


def lead_of(pair: Pair) -> Situation:
    """The instance that speaks for the broker: the active one, or the likeliest to become it."""

    def rank(each: Situation) -> tuple[object, ...]:
        heard = not each.node_silence
        serving = _runs_as(each, Phase.READY)
        # A host that has just died still counts as heard, and as serving.
        freshness = -each.unheard_for if serving else timedelta(0)
        return serving and heard, serving, heard, not cannot_start(each), freshness

    return max(pair, key=rank)


def partner_of(pair: Pair, one: Situation) -> Situation:
    return next(each for each in pair if each is not one)


def stands_by(seen: Situation) -> bool:
    return _runs_as(seen, Phase.STANDBY) and not seen.node_silence


def serves(seen: Situation) -> bool:
    return _runs_as(seen, Phase.READY) and not seen.node_silence


def _runs_as(seen: Situation, phase: Phase) -> bool:
    return seen.process is not None and seen.process.phase is phase


def _is_up(seen: Situation) -> bool:
    """With the spec that it was last given."""
    return not seen.node_silence and (is_in(seen, Phase.READY) or is_in(seen, Phase.STANDBY))


def _why_out(seen: Situation) -> str | None:
    """Why it is no use waiting for it."""
    return None if _is_up(seen) else seen.node_silence or cannot_start(seen)


def _is_whole(pair: Pair) -> bool:
    lead = lead_of(pair)
    return all(map(_is_up, pair)) and serves(lead) and stands_by(partner_of(pair, lead))


def _laggard(pair: Pair) -> Situation:
    return min(pair, key=lambda each: (_is_up(each), serves(each)))


def _creating(pair: Pair) -> Decision:
    if _is_whole(pair):
        return Finish("The pair is running.", promote=True)
    for each in pair:
        if each.store_wait and each.time_in_step > STORE_DEADLINE:
            return Fail(each.store_wait)
        if not _is_up(each) and not isinstance(decision := steps.decide(each), Wait | Finish):
            return decision
    if pair[0].time_in_step > STEP_DEADLINE:
        return Fail(f"it did not start in time ({progress(_laggard(pair))})")
    return Wait(progress(_laggard(pair)))


def _running(pair: Pair) -> Decision:
    if ahead := _store_ahead(pair):
        return KeepUpgrade(ahead)
    if relocation := _relocation(pair):
        return relocation
    if pair[0].applying:
        return _applying(pair)
    due = any(each.certificate_is_due for each in pair)
    return steps.decide(replace(lead_of(pair), certificate_is_due=due))


def _store_ahead(pair: Pair) -> str | None:
    return next((each.store_is_ahead for each in pair if each.store_is_ahead), None)


def _relocation(pair: Pair) -> Decision | None:
    for each in sorted(pair, key=serves):
        if each.departure is None:
            continue
        partner = partner_of(pair, each)
        if each.departure is Departure.LOST or (serves(partner) and not serves(each)):
            return Relocate(each.instance_id, each.departure)
        if serves(each) and stands_by(partner) and not partner.departure:
            return FailOver(each.instance_id)
    return None


def why_it_stays(pair: Pair, one: Situation) -> str | None:
    """What keeps an instance on a node that is being drained, other than a lack of room."""
    partner = partner_of(pair, one)
    cause = None if partner.departure is Departure.LOST else _why_out(partner)
    return cause and f"its partner cannot take over: {cause}"


def _applying(pair: Pair) -> Decision:
    """The standby must have it too, or a failover would undo it."""
    for each in pair:
        if each.report and each.report.refused_change:
            return AbandonLiveChange(each.report.refused_change)
    lead = lead_of(pair)
    partner = partner_of(pair, lead)
    if serves(lead) and _is_up(lead) and (_is_up(partner) or _why_out(partner)):
        return ConfirmLiveChange()
    if (cause := cannot_start(lead)) and _why_out(partner):
        return AbandonLiveChange(cause)
    return Wait(progress(_laggard(pair)))


def _rolling(pair: Pair) -> Decision:
    if ahead := _store_ahead(pair):
        return KeepUpgrade(ahead)
    lead = lead_of(pair)
    partner = partner_of(pair, lead)
    if serves(partner) and lead.time_in_step < STANDBY_GRACE:
        return Wait("both instances were last heard to be active")
    # Even on a silent node, the one that last served may be serving still.
    spared = lead if _runs_as(lead, Phase.READY) else None
    if idle := tuple(e.instance_id for e in pair if e.restart_due and e is not spared):
        return Restart(idle)
    if not lead.restart_due:
        return _settling(lead, partner)
    if cause := _why_out(partner) or lead.node_silence:
        return StopRolling(cause)
    if _is_up(partner):
        return Restart((lead.instance_id,))
    if lead.time_in_step > STEP_DEADLINE:
        return StopRolling(progress(partner))
    return Wait(f"the standby comes first: {progress(partner)}")


def _settling(lead: Situation, partner: Situation) -> Decision:
    """Both have had their turn."""
    pair, trying_changes = (lead, partner), lead.step is Step.REBOOTING
    late = lead.time_in_step > STEP_DEADLINE
    if _is_whole(pair):
        return Finish("The pair is running, with a standby.", promote=trying_changes)
    waiting_for = progress(_laggard(pair))
    if serves(lead) and _is_up(lead):
        given_up = _why_out(partner) and lead.time_in_step > STANDBY_GRACE
        if late or given_up or partner.node_silence:
            return Finish(f"The pair has no standby yet: {waiting_for}", promote=trying_changes)
    elif late or all(map(_why_out, pair)):
        cause = cannot_start(lead) or cannot_start(partner)
        if cause and trying_changes and lead.has_pending_changes:
            return RollBack(cause)
        return Finish(f"The pair is not back yet: {waiting_for}", promote=trying_changes)
    return Wait(waiting_for)
