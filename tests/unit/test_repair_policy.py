"""What a failure or a weak answer calls for, as a table."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabwright.core.errors import Debug
from tabwright.extraction.repair.policy import Remedy, Situation, next_remedy
from tabwright.extraction.repair.witnesses import WitnessReport
from tabwright.messages.member import Witness
from tabwright.messages.work import Answer

URL = "https://shop.example/item/1"
RECORDS = [{"name": "Pan"}]

FAILED = None
WEAK = Answer(URL, RECORDS, Debug(URL), weakness="0.1")
STRANGE = Answer(URL, RECORDS, Debug(URL), weakness="strange", is_strange=True)
STRANGE_AND_SPARSE = Answer(URL, RECORDS, Debug(URL), is_strange=True, mostly_found=False)
STRANGE_AND_EMPTY = Answer(URL, [], Debug(URL), weakness="empty strange", is_strange=True)

WITNESS = Witness(URL, None, RECORDS)
STANDS, CHANGED, GONE = (WitnessReport(WITNESS, state) for state in ("stands", "changed", "gone"))
RESTYLED = WitnessReport(WITNESS, "changed", gives_its_values=True)
COPY = {"is_shared": True, "has_witness": False}


@pytest.mark.parametrize(
    ("answer", "known", "remedy"),
    [
        # Before anything has been looked into
        (WEAK, {"is_usual": True}, "KEEP"),
        (WEAK, {}, "ASK_WITNESS"),
        (FAILED, {}, "ASK_WITNESS"),
        (FAILED, {"has_witness": False}, "KEEP"),
        (FAILED, {"versions_run": 1}, "ASK_WITNESS"),
        (FAILED, {"versions_run": 2}, "KEEP"),
        (FAILED, {"has_unconfirmed_examples": True}, "RETEACH"),
        # A guess that fails for a request which names nothing
        (FAILED, {"is_unconstrained": True}, "READ_TAUGHT_PAGE"),
        (FAILED, {"is_unconstrained": True, "reads_taught_page": True}, "LEARN_BESIDE"),
        (FAILED, {"is_unconstrained": True, "reads_taught_page": False}, "ASK_WITNESS"),
        (FAILED, {"is_unconstrained": True, "versions_run": 1}, "ASK_WITNESS"),
        (WEAK, {"is_unconstrained": True}, "ASK_WITNESS"),
        # What the witness says
        (FAILED, {"witness": CHANGED}, "REPAIR_ON_WITNESS"),
        (WEAK, {"witness": CHANGED}, "REPAIR_ON_WITNESS"),
        (FAILED, {"witness": STANDS}, "REPAIR_ON_THIS_PAGE"),
        (FAILED, {"witness": GONE}, "REPAIR_ON_THIS_PAGE"),
        (FAILED, {"witness": STANDS, "is_list_search": True}, "KEEP_AS_USUAL"),
        (FAILED, {"witness": GONE, "is_list_search": True}, "REPAIR_ON_THIS_PAGE"),
        (WEAK, {"witness": STANDS}, "KEEP_AS_USUAL"),
        (WEAK, {"witness": GONE}, "KEEP_AS_USUAL"),
        (STRANGE, {"witness": STANDS}, "KEEP_AS_USUAL"),
        (STRANGE, {"witness": GONE}, "REPAIR_ON_THIS_PAGE"),
        (STRANGE_AND_SPARSE, {"witness": STANDS}, "REPAIR_ON_THIS_PAGE"),
        # The repair failed
        (FAILED, {"witness": CHANGED, "repair_failed": True}, "REPORT_BROKEN"),
        (WEAK, {"witness": CHANGED, "repair_failed": True}, "REPORT_BROKEN"),
        (FAILED, {"witness": CHANGED, "repair_failed": True, "is_degraded": True}, "EXPLORE_AGAIN"),
        (WEAK, {"witness": RESTYLED, "repair_failed": True}, "KEEP_AS_USUAL"),
        (FAILED, {"witness": STANDS, "repair_failed": True, "is_degraded": True}, "KEEP_AS_USUAL"),
        (FAILED, {"witness": GONE, "repair_failed": True}, "REPORT_BROKEN"),
        (STRANGE, {"witness": GONE, "repair_failed": True}, "REPORT_BROKEN"),
        # Something stood in the way
        (FAILED, {"obstacle": "login_required"}, "REPORT_OBSTACLE"),
        (FAILED, {"obstacle": "network"}, "KEEP"),
        (WEAK, {"obstacle": "blocked"}, "KEEP"),
        (STRANGE, {"obstacle": "network"}, "REPORT_OBSTACLE"),
        (STRANGE_AND_EMPTY, {"obstacle": "network"}, "KEEP"),
        # A fleet's copy
        (WEAK, COPY | {"lacks_taught_values": True}, "RECOVER_TAUGHT_VALUES"),
        (FAILED, COPY | {"lacks_taught_values": True}, "DEFER"),
        (STRANGE, COPY, "DEFER"),
        (WEAK, COPY, "LOOK_FOR_LOST_FIELD"),
        (WEAK, COPY | {"is_usual": True}, "KEEP"),
        (WEAK, COPY | {"has_lost_a_field": True}, "DEFER"),
        (WEAK, COPY | {"has_lost_a_field": False}, "KEEP_AS_USUAL"),
    ],
)
def test_what_a_situation_calls_for(answer, known, remedy):
    assert next_remedy(Situation(answer=answer, **known)) is Remedy[remedy]


@given(
    st.builds(
        Situation,
        answer=st.sampled_from([FAILED, WEAK, STRANGE, STRANGE_AND_EMPTY]),
        witness=st.sampled_from([None, STANDS, CHANGED, GONE]),
        obstacle=st.sampled_from([None, "network", "blocked"]),
        reads_taught_page=st.sampled_from([None, False, True]),
        has_lost_a_field=st.sampled_from([None, False, True]),
        **dict.fromkeys(
            ["is_unconstrained", "has_witness", "is_shared", "repair_failed"], st.booleans()
        ),
    )
)
def test_nothing_is_gathered_or_tried_twice(now):
    done = {
        Remedy.READ_TAUGHT_PAGE: now.reads_taught_page is not None,
        Remedy.LOOK_FOR_LOST_FIELD: now.has_lost_a_field is not None,
        Remedy.ASK_WITNESS: now.witness or now.obstacle,
        Remedy.REPAIR_ON_WITNESS: now.repair_failed or now.obstacle,
        Remedy.REPAIR_ON_THIS_PAGE: now.repair_failed or now.obstacle,
    }
    assert not done.get(next_remedy(now))
