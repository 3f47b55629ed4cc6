//! Scenarios written from the files of a Slurm site. The values follow Slurm's manual pages.

use makespan_model::{Platform, PreemptMode, UsageLimit};
use makespan_scenario::{Site, SiteFiles};
use makespan_workload::slurm::{compress_hosts, expand_hosts};
use makespan_workload::{ReadError, ReadOptions};
use proptest::prelude::*;

use crate::site::hosts_of;
use crate::support::{Folder, assert_says};

pub(crate) const JOBS: &str = "JobID|User|Submit|Start|End|NCPUS|State
1|ada|2031-03-03T00:00:00|2031-03-03T00:00:00|2031-03-03T01:00:00|1|COMPLETED
";

const NODES: &str = "NodeName=n[1-4] CPUs=8 RealMemory=1000\nPartitionName=main Nodes=ALL\n";
const MIB: f64 = 1_048_576.0;

/// A site's files, and the scenario that was written for them.
struct Written {
    folder: Folder,
    site: Site,
}

fn try_write(conf: &str, others: &[(&str, &str)]) -> Result<Written, ReadError> {
    let folder = Folder::new("", &[&[("slurm.conf", conf), ("jobs.txt", JOBS)], others].concat());
    let given = |name| Some(folder.path(name)).filter(|path| path.exists());
    let files = SiteFiles {
        conf: folder.path("slurm.conf"),
        log: folder.path("jobs.txt"),
        qos: given("qos"),
        assoc: given("assoc"),
        reservations: given("reservations"),
    };
    let site = Site::read(&files, &folder.path(""), &ReadOptions::default())?;
    folder.write("s.toml", &site.toml);
    Ok(Written { folder, site })
}

#[track_caller]
fn write(conf: &str, others: &[(&str, &str)]) -> Written {
    try_write(conf, others).unwrap()
}

impl Written {
    #[track_caller]
    fn platform(&self, overrides: &[&str]) -> Platform {
        let scenario = self.folder.load(&[&["scheduler={}"], overrides].concat());
        Platform::clone(&scenario.unwrap_or_else(|error| panic!("{error}")).setup().platform)
    }

    fn params(&self) -> toml::Value {
        self.site.toml.parse::<toml::Table>().unwrap()["scheduler"]["params"].clone()
    }

    fn unmodelled(&self) -> Vec<&str> {
        self.site.unmodelled.iter().map(|it| it.setting.as_str()).collect()
    }
}

#[test]
fn every_way_to_write_a_conf_gives_the_same_scenario() {
    let plain = "ClusterName=oak
        NodeName=a[1-2] CPUs=8 RealMemory=1000 Feature=ib,fast
        NodeName=b[09-10] CPUs=4 RealMemory=1000
        PartitionName=fast Nodes=a[1-2] MaxTime=120
        PartitionName=both Nodes=a[1-2],b[09-10] MaxTime=120 PriorityTier=3 PriorityJobFactor=3
        PartitionName=none MaxTime=120";
    let loose = "\u{feff}clustername = oak  # a comment \\\r
        INCLUDE /no/such/folder/%c-nodes.conf\r
        nodeset=quick FEATURE=fast\r
        NodeSet=slow Nodes=b09,b10\r
        partitionname=default maxtime=1:59:01 # rounded up\r
        PartitionName=fast Nodes=quick\r
        PartitionName=both Nodes=slow,\\\r
            quick \\\r
            Priority=3 MaxTime=0-2\r
        PartitionName=none Nodes= State=UP";
    let nodes = "NodeName=DEFAULT RealMemory=1000 Procs=2
        NodeName=DEFAULT CPUs=4
        NodeName=b10\tState=UNKNOWN Reason=\"not \\#1\"
        NodeName=a2,a1 cpus=8 Features=\"fast,ib\"
        NodeName=b09";
    let written = write(loose, &[("oak-nodes.conf", nodes)]);
    assert_eq!(written.site.toml, write(plain, &[]).site.toml);
    let platform = written.platform(&[]);
    let hosts = ["fast", "both", "none"].map(|partition| hosts_of(&platform, partition));
    assert_eq!(hosts, ["a1 a2", "a1 a2 b09 b10", ""]);
    assert_eq!(platform.partitions[0].max_time, Some(7200.0));
    assert_eq!(written.unmodelled(), [""; 0]);
}

#[test]
fn a_host_has_what_slurm_gives_to_jobs() {
    for (node, cores, gpus, mebibytes) in [
        ("", 1, 0, 1.0),
        ("Sockets=2 CoresPerSocket=8 ThreadsPerCore=2", 32, 0, 1.0),
        ("Boards=2 SocketsPerBoard=2 CoresPerSocket=8", 32, 0, 1.0),
        ("CPUs=16 Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 CoreSpecCount=2", 14, 0, 1.0),
        ("Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 CoreSpecCount=2", 28, 0, 1.0),
        ("Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 CpuSpecList=0-2,7", 26, 0, 1.0),
        ("CPUs=8 RealMemory=64000 MemSpecLimit=4000 Gres=gpu", 8, 1, 60_000.0),
        ("CPUs=8 Gres=gpu:a100:4(S:0,1),shard:8", 8, 4, 1.0),
        ("CPUs=8 Gres=gpu:1g.5gb:7,gpu:2080:2", 8, 9, 1.0),
    ] {
        let conf = format!("NodeName=n1 {node}\nPartitionName=p Nodes=n1");
        let found = write(&conf, &[]).platform(&[]).hosts[0].capacity.resources;
        assert_eq!((found.cores(), found.gpus(), found.memory()), (cores, gpus, mebibytes * MIB));
    }
    let typed = write("NodeName=n Feature=ib Gres=gpu:a100:4\nPartitionName=p Nodes=n", &[]);
    assert_eq!(typed.platform(&[]).hosts[0].features, ["a100", "ib"]);
    for select in ["SelectTypeParameters=CR_Core", "SelectType=select/linear"] {
        let platform = write(&format!("{NODES}{select}"), &[]).platform(&[]);
        assert_eq!(platform.hosts[0].capacity.resources.memory(), f64::INFINITY);
    }
}

#[test]
fn new_hosts_join_the_partitions_of_most_of_their_group() {
    let conf = "NodeName=gpu-[1-4] CPUs=8 Gres=gpu:2
        NodeName=c[1-12] CPUs=8
        NodeName=login CPUs=2
        NodeName=c[13-20] CPUs=8 State=FUTURE
        PartitionName=short Nodes=c[1-6],gpu-[1-4]
        PartitionName=long Nodes=c[7-20]
        PartitionName=debug Nodes=gpu-4";
    let written = write(conf, &[]);
    let platform = written.platform(&["hosts.c_2.count=7", "hosts.gpu_1.count=5"]);
    assert_eq!(hosts_of(&platform, "short"), "c1 c2 c3 c4 c5 c6 gpu-1 gpu-2 gpu-3 gpu-4 gpu_1-4");
    assert_eq!(hosts_of(&platform, "long"), "c7 c8 c9 c10 c11 c12 c_2-6");
    assert_eq!(hosts_of(&platform, "debug"), "gpu-4");
    assert_eq!(platform.host_count(), 18);
    assert_eq!(written.unmodelled(), ["State=FUTURE", "Nodes in no partition"]);
}

#[test]
fn settings_become_parameters_in_their_own_units() {
    let settings = "PriorityType=priority/multifactor PriorityWeightQOS=5 PriorityWeightAge=1
        PriorityWeightAge=7 PriorityWeightTRES=CPU=1,Mem=2,GRES/gpu=3 PriorityFavorSmall=YES
        PriorityMaxAge=1-12 PriorityDecayHalfLife=0 PriorityCalcPeriod=0:30
        AuthInfo=cred_expire=45
        SchedulerParameters=bf_window=2880,BF_INTERVAL=90,bf_continue,bf_max_job_user=20";
    let expected = toml::toml! {
        priority_type = "multifactor"
        priority_weight_age = 7
        priority_weight_fairshare = 0
        priority_weight_job_size = 0
        priority_weight_partition = 0
        priority_weight_qos = 5
        priority_weight_assoc = 0
        priority_weight_cpu = 1
        priority_weight_memory = 2
        priority_weight_gpu = 3
        priority_favor_small = true
        priority_max_age = "36 h"
        priority_decay_half_life = "0 s"
        priority_calc_period = "1 min"
        requeue_delay = "45 s"
        bf_window = "2 d"
        bf_interval = "90 s"
        bf_max_job_user = 20
    };
    assert_eq!(write(&format!("{NODES}{settings}"), &[]).params(), expected.into());
    for off in ["SchedulerType=sched/builtin", "SchedulerParameters=bf_interval=-1"] {
        let conf = format!("{NODES}PriorityType=priority/basic PriorityWeightAge=7 {off}");
        let expected = toml::toml! { priority_type = "basic" backfill = false };
        assert_eq!(write(&conf, &[]).params(), expected.into());
    }
}

#[test]
fn what_is_not_modelled_is_listed_and_what_changes_nothing_is_not() {
    let conf = "TopologyPlugin=topology/tree Licenses=matlab:4 OverTimeLimit=0 MCSPlugin=mcs/none
        PriorityFlags=FAIR_TREE,MAX_TRES SelectTypeParameters=CR_Core_Memory,CR_LLN
        SchedulerParameters=bf_continue,bf_min_age_reserve=600,bf_max_job_assoc=0,defer
        PreemptType=preempt/partition_prio PreemptMode=SUSPEND,GANG
        PriorityType=priority/multifactor PriorityWeightFairshare=10
        NodeName=n[1-2] CPUs=4 Gres=fpga:1 State=DRAIN
        PartitionName=a Nodes=ALL OverSubscribe=FORCE:2 LLN=NO QOS=small AllowGroups=ALL
        PartitionName=b Nodes=ALL MaxCPUsPerNode=2 TRESBillingWeights=CPU=2,Mem=.25G,license/x=1";
    let written = write(conf, &[]);
    let expected = [
        "PriorityFlags=MAX_TRES",
        "SchedulerParameters=bf_min_age_reserve=600",
        "SchedulerParameters=defer",
        "SelectTypeParameters=CR_LLN",
        "TopologyPlugin=topology/tree",
        "Licenses=matlab:4",
        "PreemptMode=GANG",
        "Gres=fpga",
        "State=DRAIN",
        "Associations, without --assoc",
        "PreemptMode=SUSPEND",
        "QOS",
        "OverSubscribe=FORCE:2",
        "TRESBillingWeights=license/x=1",
        "MaxCPUsPerNode",
    ];
    assert_eq!(written.unmodelled(), expected);
    assert_says(&written.site.toml, &expected);
    assert_says(&written.site.toml, &["# - PreemptMode=SUSPEND (a, b): these jobs are never"]);
    let billing = written.platform(&[]).partitions[1].billing.unwrap();
    assert_eq!((billing.cores, billing.memory * 8192.0 * MIB), (2.0, 2.0));
}

const QOS: &str = "$ sacctmgr -p show qos
Name|Priority|Preempt|PreemptMode|UsageFactor|GrpTRES|MaxTRESPU|MaxJobsPU|MaxWall|
high|10|low,gone|cluster|2.000000|cpu=2K,mem=1.50G,billing=5||||
low|0||cancel|1.000000||gres/gpu=2,node=1,mem=512|3|1-00:00:00|
";

#[test]
fn preemption_and_limits_hold_only_if_the_conf_turns_them_on() {
    use PreemptMode::{Cancel, Off, Requeue};
    let site = |settings: &str| {
        let conf = format!("{NODES}PartitionName=own Nodes=n1 PreemptMode=OFF QOS=LOW\n{settings}");
        write(&conf, &[("qos", QOS)])
    };
    let modes = |settings| {
        let Platform { partitions, accounting, .. } = site(settings).platform(&[]);
        let of_qos = accounting.qos.iter().map(|qos| qos.preempt_mode);
        Vec::from_iter(partitions.iter().map(|it| it.preempt_mode).chain(of_qos))
    };
    assert_eq!(modes("PreemptMode=REQUEUE"), [Off; 4]);
    assert_eq!(modes("PreemptType=preempt/qos PreemptMode=requeue"), [Off, Off, Requeue, Cancel]);
    let by_tier = "PreemptType=preempt/partition_prio PreemptMode=REQUEUE";
    assert_eq!(modes(by_tier), [Requeue, Off, Off, Off]);
    assert_eq!(modes(&format!("{by_tier} JobRequeue=0")), [Cancel, Off, Off, Off]);

    assert_eq!(site("").platform(&[]).accounting.qos[0].group, UsageLimit::default());
    let enforced = site("AccountingStorageEnforce=safe PreemptType=preempt/qos PreemptMode=CANCEL");
    let platform = enforced.platform(&[]);
    let [high, low] = &platform.accounting.qos[..] else { panic!("{platform:?}") };
    assert_eq!(
        (high.priority, high.usage_factor, high.preempt.join(",")),
        (10.0, 2.0, "low".into())
    );
    assert_eq!((high.group.cores, high.group.memory), (Some(2048), Some(1536.0 * MIB)));
    let (jobs, gpus, nodes, memory) = (Some(3), Some(2), Some(1), Some(512.0 * MIB));
    assert_eq!(low.per_user, UsageLimit { jobs, cores: None, gpus, nodes, memory });
    assert_eq!(platform.partitions[1].qos.as_deref(), Some("low"));
    assert_eq!(enforced.unmodelled()[..2], ["GrpTRES billing", "MaxWall"]);
}

#[test]
fn accounts_nest_by_their_indents_or_their_parents() {
    let tree = "Cluster|Account|User|Partition|Share|MaxJobs
elm|root|||1|
elm| other|||1|
oak|root|||1|
oak| science|||3|
oak|  physics|||parent|5
oak|   physics|ada|gpu|9|
oak|   physics|ada||2|
oak| arts|||1|";
    let named = "Account|User|Partition|Par Name|Share|MaxJobs
physics|ada|gpu||9|
physics|ada|||2|
physics|||science|parent|5
science|||root|3|
arts|||root|1|
root||||1|";
    let conf = format!("{NODES}ClusterName=Oak AccountingStorageEnforce=limits");
    let written = write(&conf, &[("assoc", tree)]);
    assert_eq!(written.site.toml, write(&conf, &[("assoc", named)]).site.toml);
    let accounts = written.platform(&[]).accounting.accounts;
    let found = accounts
        .iter()
        .map(|it| (&*it.association.name, it.parent.as_deref(), it.association.shares));
    let expected = [
        ("root", None, Some(1.0)),
        ("science", Some("root"), Some(3.0)),
        ("arts", Some("root"), Some(1.0)),
        ("physics", Some("science"), None),
    ];
    assert_eq!(Vec::from_iter(found), expected);
    assert_eq!(
        (accounts[3].association.max_jobs, accounts[3].users[0].shares),
        (Some(5), Some(2.0))
    );
    assert!(written.unmodelled().contains(&"Associations by partition"));

    let flat = tree.replace(' ', "").replace('|', "| ");
    let written = write(&format!("{conf} PriorityWeightFairshare=1"), &[("assoc", &flat)]);
    assert_says(&written.site.toml, &["The parents of accounts"]);
}

#[test]
fn reservations_are_read_from_either_program() {
    let scontrol = "ReservationName=down StartTime=2031-03-03T01:00:00 EndTime=2031-03-03T03:00:00
   Nodes=n[1-4] NodeCnt=4 Features=(null) Flags=MAINT,SPEC_NODES
   TRES=cpu=32 Comment=new disks

ReservationName=course StartTime=2031-03-04T00:00:00 EndTime=2031-03-04T00:30:00 Nodes=n[2-3] Flags=DAILY
ReservationName=cores StartTime=2031-03-04T00:00:00 EndTime=2031-03-05T00:00:00 Nodes=n1 TRES=cpu=2
ReservationName=past StartTime=2030-01-01T00:00:00 EndTime=2030-01-02T00:00:00 Nodes=n1";
    let sacctmgr = "Name|TimeStart|TimeEnd|NodeName|TRES|Flags
down|2031-03-03T01:00:00|2031-03-03T03:00:00||cpu=32|MAINT
course|2031-03-04T00:00:00|2031-03-04T00:30:00|n[2-3]|cpu=16|DAILY
cores|2031-03-04T00:00:00|2031-03-05T00:00:00|n1|cpu=2|";
    let written = write(NODES, &[("reservations", scontrol)]);
    assert_eq!(written.site.toml, write(NODES, &[("reservations", sacctmgr)]).site.toml);
    let reservations = written.platform(&["hosts.n.count=6"]).reservations;
    let found =
        reservations.iter().map(|it| (it.name.as_deref(), it.hosts[0].clone(), it.at, it.until));
    let expected = [(None, 0..6, 3600.0, 10_800.0), (Some("course"), 1..3, 86_400.0, 88_200.0)];
    assert_eq!(Vec::from_iter(found), expected);
    assert_eq!(
        written.unmodelled(),
        ["Flags=DAILY", "Reservations that float, or hold no whole nodes"]
    );
    let none = write(NODES, &[("reservations", "No reservations in the system\n")]);
    assert_eq!(none.site.toml, write(NODES, &[]).site.toml);
}

#[test]
fn names_stay_text() {
    let conf = "ClusterName=\"a\u{1b}b\" Licenses=\u{7f}
        NodeName=$(x)'1 CPUs=2 Feature=a\\b'''
        PartitionName=\"p] = 'q\" Nodes=ALL";
    let assoc = "Account|User\n\"\"\"|x\" }, { name = \"y";
    let written = write(conf, &[("assoc", assoc)]);
    let platform = written.platform(&[]);
    assert_eq!(hosts_of(&platform, "p] = 'q"), "$(x)'1");
    assert_eq!(platform.hosts[0].features, ["a\\b'''"]);
    let account = &platform.accounting.accounts[0];
    assert_eq!(
        [&account.association.name, &account.users[0].name],
        ["\"\"\"", "x\" }, { name = \"y"]
    );
    assert_says(&written.site.toml, &["--vary hosts.node.count=1,2,3 --by"]);
}

#[test]
fn a_fault_is_named_with_its_line() {
    for (line, words) in [
        ("NodeName=n4", "`n4` is defined twice"),
        ("NodeName=m[3-1]", "rising numbers"),
        ("NodeName=m[1-999999]", "limit of 1000000 nodes"),
        ("NodeName=m CPUs={{cpus}}", "cannot read `CPUs={{cpus}}`"),
        ("NodeName=m CPUs=2 CoreSpecCount=2", "no CPUs"),
        ("NodeName=m Gres=gpu:a:b", "cannot read the GPUs"),
        ("NodeName=m Reason=out of order", "`of order` is no setting"),
        ("PartitionName=main", "`main` is defined twice"),
        ("PartitionName=p Nodes=n[4-5]", "defines `n5`"),
        ("PartitionName=p MaxTime=2days", "cannot read `MaxTime=2days`"),
        ("SchedulerParameters=bf_window=1d", "cannot read `bf_window=1d`"),
        ("Include nodes.conf", "`nodes.conf` is not there"),
        ("Include slurm.conf", "includes itself"),
    ] {
        let error = try_write(&format!("{NODES}{line}"), &[]).err().expect(line);
        assert_says(&error, &["slurm.conf, line 3", words]);
    }
    assert_says(&try_write("ClusterName=oak", &[]).err().unwrap(), &["`NodeName=`"]);
    for (file, text, words) in [
        ("qos", "   Name   Priority\n------- ---------\n", "--parsable2 show qos"),
        ("qos", "Name|Priority\n", "no rows"),
        ("reservations", "", "show reservations"),
        ("qos", "Name|Priority\nhigh|1|2", "line 2: the header has 2 cells"),
        ("assoc", "Account|User|ParentName\na||b\nb||a", "line 2: `a` does not lead up to root"),
        ("assoc", "Cluster|Account|User\nx|a|\ny|a|", "several clusters"),
        ("reservations", "ReservationName=r StartTime=Tomorr EndTime=1", "SLURM_TIME_FORMAT"),
        ("reservations", "Name|TRES|TimeStart|TimeEnd\nr|cpu=8|2032-01-01|2032-01-02", "NodeNames"),
    ] {
        assert_says(&try_write(NODES, &[(file, text)]).err().expect(text), &[words]);
    }
}

proptest! {
    #[test]
    fn a_host_list_gives_back_its_names(names in prop::collection::vec("[ab]-?[019]{0,3}(x|x1)?", 0..12)) {
        let list = compress_hosts(names.iter().map(String::as_str));
        prop_assert_eq!(expand_hosts(&list).unwrap(), names);
    }

    #[test]
    fn a_damaged_conf_gives_a_scenario_or_an_error(at in 0..200_usize, cut in 0..4_usize, new in "[ -~é\n]{0,2}") {
        let mut conf = "NodeName=n[1-2] Sockets=2 CpuSpecList=0 Gres=gpu:a:2 RealMemory=9\n\
            PartitionName=p Nodes=n[1-2] MaxTime=1-0:5 TRESBillingWeights=\"mem=1G\"\n\
            SchedulerParameters=bf_window=5,defer PriorityWeightTRES=cpu=1 PriorityMaxAge=7-0".to_owned();
        conf.replace_range(at..at + cut, &new);
        if let Ok(written) = try_write(&conf, &[]) {
            prop_assert!(written.platform(&[]).host_count() > 0);
        }
    }
}
