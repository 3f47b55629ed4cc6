"""Policies in Python, against the built-in ones and cases worked by hand."""

import csv
import itertools
import threading
import traceback

import pytest
from backfilling import Backfilling, InOrder
from conftest import SCENARIOS, by_task, listed, public

import makespan
from makespan import Resources


def policy(decide, **attributes):
    return type("Own", (makespan.Scheduler,), {"decide": lambda _, now: decide(now), **attributes})


def start_all(now):
    for job in now.waiting():
        while now.job(job) and (node := now.fastest_free(job)) is not None:
            now.start(job, node)


def rows(run):
    return sorted(map(tuple, map(dict.values, run.tasks.to_pylist())), key=lambda row: row[:2])


@pytest.mark.parametrize(("own", "built_in"), [(InOrder, "fcfs"), (Backfilling, "easy")])
def test_every_job_of_kth_starts_as_under_the_built_in_policy_and_pyss(kth, own, built_in):
    starts = by_task(kth.run(own).tasks)
    assert starts == by_task(kth.run(built_in).tasks)
    with public("swf/kth-sp2.starts.csv").open() as file:
        theirs = {row["job_id"]: float(row[built_in]) for row in csv.DictReader(file)}
    assert (len(starts), len(theirs)) == (28_481, 5000)
    assert theirs.items() <= starts.items()


@pytest.mark.parametrize(("own", "built_in"), [(InOrder, "fcfs"), (Backfilling, "easy")])
def test_they_agree_on_a_random_queue_too(queue, own, built_in):
    assert rows(queue.run(own)) == rows(queue.run(built_in))


def test_a_policy_ties_with_its_twin_in_a_comparison_and_a_game(queue):
    table = queue.compare(["fcfs", InOrder], replications=4).tables["differences"].to_pandas()
    assert len(table) > 0
    assert (table["mean"].dropna() == 0).all()
    paper = makespan.load(SCENARIOS / "paper.toml", {"game.strategies": [200, 400, 600]})
    ours, theirs = (paper.game(it).tables["surface"].select(range(4)) for it in (InOrder, "fcfs"))
    assert ours.equals(theirs)


class Late(makespan.Scheduler):
    delay = makespan.time(1, least=0.5, most=100)
    doubles = makespan.flag(False)
    unit = makespan.choice("s", "min")
    steps = makespan.rising([1, 2])

    def __init__(self):
        self.first_step = self.steps[0]

    def decide(self, now):
        due = self.delay * self.first_step * (1 + self.doubles) * {"s": 1, "min": 60}[self.unit]
        now.wake_at(due) if now.now() < due else start_all(now)


def test_parameters_are_set_swept_and_checked():
    scenario = listed([{"duration": 1}], scheduler={"policy": Late})
    assert scenario.run().summary["mean_wait"] == 1
    params = {"delay": "1 min", "doubles": True, "unit": "min", "steps": [3, 4]}
    assert scenario.set({"scheduler.params": params}).run().summary["mean_wait"] == 60 * 3 * 2 * 60
    sweep = scenario.sweep({"scheduler.params.delay": [2, 4.5]}).tables["sweep"]
    assert sweep["mean_wait"].to_pylist() == [2, 4.5]
    with pytest.raises(makespan.InputError, match="cannot take 200 for `delay`"):
        scenario.set({"scheduler.params.delay": 200})


def test_an_instance_is_copied_with_its_own_defaults():
    late = Late()
    late.delay, late.unit = 2, "min"
    run = listed([{"duration": 1}]).run(late)
    late.first_step = 99
    assert run.summary["mean_wait"] == 120
    run.save("out")
    late.delay = 0
    with pytest.raises(makespan.InputError, match="`delay` cannot be 0"):
        listed([{"duration": 1}]).run(late)


def test_no_policy_takes_the_place_of_another(queue):
    class Easy(InOrder):
        pass

    assert queue.run(Easy).summary["policy"] == "easy-py"
    with pytest.raises(makespan.InputError, match="built-in"):
        queue.run(policy(start_all, name="EASY"))
    with pytest.raises(makespan.InputError, match="is a word"):
        queue.run(policy(start_all, name="a, b"))
    with pytest.raises(makespan.InputError, match="two policies are called `own`"):
        queue.compare([policy(start_all), policy(print)])


@pytest.mark.parametrize(("how", "finish"), [("suspend", 12), ("requeue", 15), ("cancel", 3)])
def test_preemption(how, finish):
    def newest_first(now):
        if now.arrivals() and now.running():
            assert (now.preempt(now.running()[0], how) is None) == (how == "cancel")
        if now.waiting() and now.free_cores():
            now.start(now.waiting()[-1], 0)

    tasks = [{"id": "long", "duration": 10}, {"id": "short", "duration": 2, "submit": 3}]
    run = listed(tasks).run(policy(newest_first))
    assert by_task(run.tasks, "finish") == {"short": 5, "long": finish}


def test_a_task_that_has_ended_is_not_taken_for_the_one_with_its_id():
    kept, ids = [], set()

    def decide(now):
        if now.now() == 5.5:
            assert now.running()[0].id in ids
            now.preempt(next(task for task in kept if task.id == now.running()[0].id))
        start_all(now)
        if now.now() < 4:
            kept.extend(now.started())
            ids.update(task.id for task in kept)
        now.wake_at(5.5)

    with pytest.raises(makespan.ActionError, match="was not running"):
        listed([{"duration": 1}] * 9).run(policy(decide))


def test_standing_orders_and_queues_give_what_the_built_in_policies_do(queue):
    by_estimate = policy(lambda now: now.delegate_arrivals(now.estimate))
    assert rows(queue.run(by_estimate)) == rows(queue.run("sjf"))
    assert rows(queue.run(policy(lambda now: now.delegate_in_order()))) == rows(queue.run("fcfs"))

    def fastest(now):
        for job in now.arrivals():
            now.enqueue(job, min(now.nodes(), key=lambda node: now.time_on(job, node)), job.count)
        now.await_news()

    scenario = listed([{"times": [3, 1]}, {"times": [2, 4]}, {"times": [9, 5]}], [{"count": 2}])
    assert by_task(scenario.run(policy(fastest)).tasks, "finish") == {"0": 1, "1": 2, "2": 6}


def test_a_policy_sees_hosts_partitions_and_demands_and_allots_them():
    seen = {}

    def decide(now):
        def room(node):
            return now.node(node).free

        for job in now.arrivals():
            demand = now.demand(job)
            assert (demand.nodes, demand.host_sets) == ((2, 2), [(0, [0, 1, 2])])
            assert demand.constraints["partitions"] == ["p"]
            assert (job.request, now.deadline(job)) == (Resources(4, 2), 9)
            assert now.ticket(job).user == "ada"
            assert now.reservations() == [(None, [0, 1, 2], 100, 105)]
            assert now.is_reserved(job, 0, 99)
            assert not now.is_reserved(job, 0, 0)
            assert now.allot(job, lambda _: Resources(1, 1)) is None
            but_one = now.allot_now(job, most=lambda node: Resources() if node == 1 else room(node))
            assert [node for node, _ in but_one.holdings] == [0, 2]
            last_two = now.allot_by(job, room, lambda _, left: sorted(left)[1:])
            task = now.start_on(job, last_two)
            assert now.holdings(task) == [(1, Resources(2, 1)), (2, Resources(2, 1))]
            assert not now.can_start_on(job, last_two)

    task = {"duration": 5, "cores": 4, "gpus": 2, "nodes": 2, "partition": "p", "deadline": 9}
    scenario = listed(
        [{**task, "user": "ada"}],
        [{"name": "n", "count": 3, "cores": 2, "gpus": 1, "weight": 7}],
        partitions=[{"name": "p", "max_time": 60}],
        maintenance=[{"at": 100, "duration": 5}],
    )
    run = scenario.run(policy(decide, prepare=lambda _, params: seen.update(params._asdict())))
    assert run.tasks["hosts"].to_pylist() == ["n-1 n-2"]
    assert (seen["partitions"][0]["max_time"], seen["weights"]) == (60, [7, 7, 7])


def test_one_that_plans_ahead_sees_the_whole_workflow():
    def decide(now):
        if jobs := now.arrivals():
            parent, child = jobs
            assert now.parents(child) == [(parent.id, 500)]
            assert now.has_children(parent)
            assert now.unstarted(parent.id) == parent
            assert now.transfer_time(0, 1, 500) == 5
            now.enqueue(parent, 0)
            now.enqueue(child, 1)

    tasks = [{"id": "a", "duration": 1}, {"duration": 2, "after": [{"task": "a", "bytes": 500}]}]
    scenario = listed(tasks, [{"count": 2}], network={"bandwidth": "100 B/s"})
    assert scenario.run(policy(decide, plans_ahead=True)).summary["makespan"] == 1 + 5 + 2


def test_a_policy_that_draws_is_replicated():
    def decide(now):
        for job in now.arrivals():
            now.enqueue(job, int(2 * now.random()))

    scenario = listed([{"duration": it} for it in range(1, 9)], [{"count": 2}])
    assert len(scenario.compare(["fcfs", policy(decide)], replications=5).summary["seeds"]) == 5


def test_results_of_one_that_does_not_repeat_itself_are_not_mixed():
    turns = itertools.count()
    scenario = listed([{"work": 6}], [{"speed": "2 flop/s"}, {"speed": "3 flop/s"}])
    run = scenario.run(policy(lambda now: [now.start(it, next(turns)) for it in now.waiting()]))
    assert run.tasks["finish"].to_pylist() == [run.summary["makespan"]] == [3]
    with pytest.raises(makespan.Error, match="other totals"):
        run.save("out")


STUDIES = [
    lambda scenario, own: scenario.run(own),
    lambda scenario, own: scenario.run(own, out="out"),
    lambda scenario, own: scenario.compare(["fcfs", own], replications=3),
    lambda scenario, own: scenario.sweep({"scheduler.policy": [own], "seed": [1, 2]}),
]


@pytest.mark.parametrize("study", STUDIES)
def test_an_exception_comes_out_with_its_traceback(queue, study):
    def divide(now):
        return 1 / (now.now() > 1e9)

    with pytest.raises(ZeroDivisionError) as caught:
        study(queue, policy(divide))
    assert traceback.extract_tb(caught.tb)[-1].name == "divide"


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda now, a, b: [now.start(it, 0) for it in (a, b)], "started task `b` .* overbooks"),
        (lambda now, a, b: [now.start(it, 0) for it in (a, a)], "task `a` .* was not waiting"),
        (lambda now, a, b: now.start(a, 1), r"no node 1 for task `a` .* range\(0, 1\)"),
        (lambda now, a, b: now.start(b, None), "no node None for task `b`"),
        (lambda now, a, b: now.enqueue(a, -1), "no node -1"),
        (lambda now, a, b: now.node(2**40), "no node 1099511627776"),
        (lambda now, a, b: now.enqueue(a, 0, 2), "asked for 2 such tasks"),
        (lambda now, a, b: now.preempt(7), "preempted a task .* not running"),
        (lambda now, a, b: now.preempt(now.start(a, 0)), "only just started"),
        (lambda now, a, b: now.wake_at(float("nan")), "woken at NaN"),
    ],
)
def test_a_bad_action_is_named(action, message):
    scenario = listed([{"id": "a", "duration": 1}, {"id": "b", "duration": 2}])
    with pytest.raises(makespan.ActionError, match=message):
        scenario.run(policy(lambda now: action(now, *now.waiting())))


def test_a_refusal_that_is_caught_still_ends_the_run(queue):
    def decide(now):
        with pytest.raises(makespan.ActionError):
            now.wake_at(-1)

    with pytest.raises(makespan.ActionError, match="policy `own` asked"):
        queue.run(policy(decide))


def test_what_is_kept_too_long_raises(queue):
    decisions, jobs = [], []

    def decide(now):
        for old in decisions[-1:]:
            with pytest.raises(makespan.ExpiredError, match="over"):
                old.waiting()
        decisions.append(now)
        jobs.extend(now.arrivals())
        start_all(now)

    queue.run(policy(decide))
    with pytest.raises(makespan.ExpiredError):
        decisions[-1].start(jobs[-1], 0)
    with pytest.raises(makespan.ExpiredError, match="another run"):
        listed([{"duration": 1}]).run(policy(lambda now: now.estimate(jobs[-1])))


def test_another_thread_may_hold_a_decision(queue):
    latest, is_over, outcomes = [], threading.Event(), set()

    def pester():
        while not is_over.wait(0.0001):
            try:
                outcomes.update(type(now.waiting()) for now in latest[-1:])
            except makespan.ExpiredError:
                outcomes.add(None)

    def decide(now):
        latest.append(now)
        is_over.wait(0.0002)
        start_all(now)

    thread = threading.Thread(target=pester)
    thread.start()
    try:
        assert queue.run(policy(decide), out="out").summary["done"] == 360
    finally:
        is_over.set()
        thread.join()
    assert outcomes == {list, None}


def test_a_policy_may_run_studies_of_its_own():
    inner = listed([{"duration": 4}])

    def decide(now):
        inner.compare(["fcfs", InOrder])
        start_all(now)

    outer = listed([{"duration": 1}]).sweep({"scheduler.policy": [policy(decide)], "seed": [1, 2]})
    assert outer.tables["sweep"]["makespan"].to_pylist() == [1, 1]


def test_a_loop_takes_the_decisions_and_outlives_a_refusal():
    simulation = listed([{"duration": 9}, {"duration": 1}]).simulation()
    for now in simulation:
        for job in sorted(now.waiting(), key=now.estimate):
            try:
                now.start(job, 0)
            except makespan.ActionError:
                break
    assert simulation.metrics()["mean_wait"] == 0.5
    with pytest.raises(makespan.ExpiredError):
        now.now()


def test_vms_are_placed_and_migrated():
    def decide(now):
        cloud = now.cloud()
        clouds.append(cloud)
        for vm, host in zip(cloud.waiting(), reversed(cloud.hosts()), strict=False):
            assert cloud.can_place(vm.id, host.index)
            assert not cloud.can_place(2**32 - 1, 9)
            cloud.place(vm.id, host.index)
        if cloud.is_round() and now.now() == 600:
            (vm,) = cloud.vms_on(0)
            assert (vm.phase, cloud.history(vm.id)[-1], cloud.host(0).utilisation) == (
                "running",
                4e8,
                0.2,
            )
            assert (cloud.watts(0, 1e9), cloud.vm(0), cloud.vms_on(9)) == (150, None, [])
            cloud.migrate(vm.id, target)

    scenario = makespan.parse(
        {
            "hosts": [{"count": 2, "cores": 2, "power": {"idle": 100, "full": 200}}],
            "vms": [{"count": 2, "memory": "1 GB", "load": {"percent": [40] * 4, "step": 300}}],
            "consolidation": {"bandwidth": "100 MB/s"},
        }
    )
    own, clouds, target = policy(decide, traits=["places-vms", "migrates-vms"]), [], 1
    summary = scenario.run(own).summary
    assert (summary["migrations"], summary["shutdowns"]) == (1, 1)
    # The second host is on for all 1200 s, and the first until the 10 s of the move have passed.
    assert summary["active_hosts"] == pytest.approx(1 + 610 / 1200)
    with pytest.raises(makespan.ExpiredError):
        clouds[-1].hosts()
    target = 5
    with pytest.raises(makespan.ActionError, match="moved `vm-1` to host 5 at 600 s"):
        scenario.run(own)


@pytest.mark.parametrize(
    ("decide", "words"),
    [
        (lambda now: now.delegate_arrivals(lambda _: float("nan")), "priority of task .* is NaN"),
        (lambda now: now.enqueue(now.waiting()[0], 0, -1), "cannot queue -1 tasks"),
        (lambda now: now.preempt(-1), "not running"),
        (lambda _: Resources(cores=-1), "-1 cores"),
    ],
)
def test_a_number_that_means_nothing_is_refused(decide, words):
    with pytest.raises(makespan.Error, match=words):
        listed([{"duration": 1}]).run(policy(decide))


def test_a_negative_host_of_a_cloud_is_refused():
    placer = policy(lambda now: now.cloud().vms_on(-1), traits=("places-vms",))
    with pytest.raises(makespan.ActionError, match="no VM or host -1"):
        listed([{"duration": 1}], vms=[{}]).run(placer)


def test_a_comparison_points_to_what_a_policy_is_mistaken_for():
    scenario = listed([{"duration": 1}])
    assert "sufferage" not in str(scenario.compare(["fcfs", policy(start_all)]))
    own = policy(start_all, mistaken_for="sufferage")
    assert "sufferage" in str(scenario.compare(["fcfs", own]))
