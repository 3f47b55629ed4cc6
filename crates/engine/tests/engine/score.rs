//! Policy `score`, against its special cases and a plain twin.

use makespan_kernel::Stream;

use crate::support::{Outcome, Recorder, policy, setup_with};

const CORES: u32 = 8;
const USERS: usize = 3;

#[derive(Clone, Copy)]
struct Job {
    user: usize,
    submit: f64,
    duration: f64,
    estimate: f64,
    cores: u32,
}

/// By user, and with whole numbers, so that sums are exact. No two are submitted together.
fn jobs(seed: u64) -> Vec<Job> {
    let (stream, mut submit) = (&mut Stream::new(seed, "jobs"), 0.0);
    let mut jobs = Vec::from_iter((0..60).map(|index| {
        submit += 1.0 + stream.below(12) as f64;
        let duration = 1.0 + stream.below(40) as f64;
        let (estimate, cores) = (duration + stream.below(30) as f64, 1 + stream.below(7) as u32);
        Job { user: index % USERS, submit, duration, estimate, cores }
    }));
    jobs.sort_by_key(|job| job.user);
    jobs
}

fn starts(jobs: &[Job], settings: &[String]) -> Vec<f64> {
    let mut text = format!("hosts = [{{ cores = {CORES} }}]\n");
    for own in jobs.chunk_by(|a, b| a.user == b.user) {
        let task = |Job { submit, duration, estimate, cores, .. }: &Job| {
            format!(
                "{{ submit = {submit}, duration = {duration}, estimate = {estimate}, cores = {cores} }}"
            )
        };
        let tasks = Vec::from_iter(own.iter().map(task)).join(", ");
        text += &format!("[[users]]\nworkload = {{ kind = 'tasks', tasks = [{tasks}] }}\n");
    }
    let settings = Vec::from_iter(settings.iter().map(|setting| format!("scheduler.{setting}")));
    let setup = setup_with(&text, &Vec::from_iter(settings.iter().map(String::as_str)), &[]);
    Outcome::new(&setup, &policy(&setup.scheduler.policy), Recorder::default()).unwrap().assigns()
}

#[test]
fn it_contains_the_simple_orders() {
    let words = |text: &str| Vec::from_iter(text.split(' ').map(str::to_owned));
    for (weights, other) in [
        ("params.wait=0", "policy=fcfs"),
        ("params.wait=-1", "policy=fcfs"),
        ("params.estimate=1", "policy=sjf"),
        ("params.estimate=-1", "policy=ljf"),
        ("params.estimate=1 params.patience=0.5", "policy=fcfs"),
        ("params.usage=1 params.half_life=50", "policy=fair-share params.half_life=50"),
        ("params.backfill=true", "policy=easy"),
        ("params.backfill=true params.estimate=1", "policy=easy order=sjf"),
    ] {
        for jobs in (0..10).map(jobs) {
            let score = words(&format!("policy=score {weights}"));
            assert_eq!(starts(&jobs, &score), starts(&jobs, &words(other)), "{weights}");
        }
    }
}

/// Works every score out afresh for each start.
fn plain(
    jobs: &[Job],
    [estimate, cores, wait, usage, backlog, recent]: [f64; 6],
    patience: f64,
    backfills: bool,
) -> Vec<f64> {
    let (mut starts, mut now) = (vec![f64::INFINITY; jobs.len()], 0.0);
    let size = |job: usize| f64::from(jobs[job].cores);
    loop {
        let running = |starts: &[f64]| {
            Vec::from_iter(
                (0..jobs.len())
                    .filter(|&job| starts[job] <= now && now < starts[job] + jobs[job].duration),
            )
        };
        let free =
            |starts: &[f64]| f64::from(CORES) - running(starts).into_iter().map(size).sum::<f64>();
        let queue = |starts: &[f64]| {
            let waits = |job: usize| jobs[job].submit <= now && starts[job] > now;
            let of_user = |job: usize| match starts[job] {
                _ if waits(job) => backlog * size(job) * jobs[job].estimate,
                start if start + jobs[job].duration <= now => {
                    usage * size(job) * jobs[job].duration
                }
                start if start <= now => usage * size(job) * jobs[job].estimate,
                _ => 0.0,
            };
            let score = |job: usize| {
                let own = (0..jobs.len()).filter(|&other| jobs[other].user == jobs[job].user);
                let ends =
                    own.clone().map(|it| (starts[it] + jobs[it].duration, jobs[it].duration));
                let last = ends
                    .filter(|it| it.0 <= now)
                    .fold((0.0, 0.0), |a, b| if b > a { b } else { a });
                let sum = estimate * jobs[job].estimate
                    + recent * last.1
                    + cores * size(job)
                    + wait * (now - jobs[job].submit);
                ((sum + own.map(of_user).sum::<f64>()) as i64, jobs[job].submit as i64)
            };
            let mut queue = Vec::from_iter((0..jobs.len()).filter(|&job| waits(job)));
            queue.sort_by_cached_key(|&job| score(job));
            let oldest = (0..queue.len()).min_by_key(|&place| jobs[queue[place]].submit as i64);
            if let Some(place) = oldest.filter(|&it| now - jobs[queue[it]].submit >= patience) {
                queue[..=place].rotate_right(1);
            }
            queue
        };
        while let Some(&head) = queue(&starts).first().filter(|&&head| size(head) <= free(&starts))
        {
            starts[head] = now;
        }
        if let Some((&head, others)) = queue(&starts).split_first().filter(|_| backfills) {
            let ends = Vec::from_iter(
                running(&starts)
                    .into_iter()
                    .map(|job| (starts[job] + jobs[job].estimate, size(job))),
            );
            let room = |time: f64| {
                f64::from(CORES) - ends.iter().filter(|it| it.0 > time).map(|it| it.1).sum::<f64>()
            };
            let shadow = ends
                .iter()
                .map(|it| it.0)
                .filter(|&end| room(end) >= size(head))
                .fold(f64::INFINITY, f64::min);
            let mut spare = room(shadow) - size(head);
            for &job in others {
                let is_late = now + jobs[job].estimate > shadow;
                if size(job) <= free(&starts) && (!is_late || size(job) <= spare) {
                    starts[job] = now;
                    spare -= if is_late { size(job) } else { 0.0 };
                }
            }
        }
        let events =
            jobs.iter().zip(&starts).flat_map(|(job, start)| [job.submit, start + job.duration]);
        now = events.filter(|&time| time > now).fold(f64::INFINITY, f64::min);
        if now.is_infinite() {
            return starts;
        }
    }
}

#[test]
fn any_weights_give_the_starts_of_a_plain_twin() {
    for seed in 0..90 {
        let stream = &mut Stream::new(seed, "weights");
        let weights =
            [5.0, 40.0, 3.0, 1.0, 1.0, 5.0].map(|scale| scale * (stream.below(4) as f64 - 1.0));
        let (jobs, backfills) = (jobs(seed), seed % 2 == 0);
        let names = ["estimate", "cores", "wait", "usage", "backlog", "recent"];
        let patience = [f64::INFINITY, 60.0, 200.0][seed as usize % 3];
        let mut settings = vec![
            "policy=score".to_owned(),
            "params.half_life=0".to_owned(),
            format!("params.backfill={backfills}"),
        ];
        settings.extend(
            names.iter().zip(weights).map(|(name, weight)| format!("params.{name}={weight}")),
        );
        settings.extend(patience.is_finite().then(|| format!("params.patience={patience}")));
        assert_eq!(
            starts(&jobs, &settings),
            plain(&jobs, weights, patience, backfills),
            "{settings:?}"
        );
    }
}

#[test]
fn usage_fades_against_the_rest_of_the_score() {
    let job =
        |user, submit, duration| Job { user, submit, duration, estimate: duration, cores: CORES };
    // At 110 s the first user's 80 core-seconds count as 56.1 if they halve in 205 s, and as 40.0 in 105 s.
    let jobs = [job(0, 0.0, 10.0), job(0, 20.0, 1.0), job(1, 5.0, 100.0), job(2, 30.0, 50.0)];
    for (half_life, expected) in
        [(205, [0.0, 160.0, 10.0, 110.0]), (105, [0.0, 110.0, 10.0, 111.0])]
    {
        let settings = [
            "policy=score",
            "params.estimate=1",
            "params.usage=1",
            &format!("params.half_life={half_life}"),
        ];
        assert_eq!(starts(&jobs, &settings.map(str::to_owned)), expected);
    }
}
