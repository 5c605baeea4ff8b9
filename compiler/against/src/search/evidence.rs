//! What is known about the runs in the trail, once the first difference is.
//!
//! Most wrong instructions show it in their first run, or in the first of some new manner, such as the
//! first with a negative operand (compare Hangal and Lam's DIDUCE, 2002). So the evidence dwells on the
//! runs that are new, and measures distance in them: a long loop that goes well counts for little.

use cpu0_isa::Class;
use cpu0_machine::Machine;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::oddities;
use super::sites::{Owner, SiteId};
use super::slice::Slice;
use super::trail::{Run, Standing, Time, Trail};

/// How many runs on each side of another are its neighbours.
pub const NEIGHBOURS: Time = 12;
/// A difference may be dated so many runs before its cause.
const SLACK: Time = 48;
/// A smaller share in a slice leads nowhere.
const LEAD: f32 = 0.3;

/// The first difference.
pub struct Scene<'a> {
    pub trail: &'a Trail<'a>,
    pub machine: &'a Machine,
    pub time: Time,
    /// When the program last kept up with the source.
    pub healthy: Time,
    /// The runs that gave the wrong value, if any did.
    pub culprits: &'a [Time],
}

pub struct Evidence<'a> {
    pub scene: &'a Scene<'a>,
    /// The slice of the wrong value.
    pub value: Slice,
    /// That of the branches which led to it.
    pub path: Slice,
    /// That of the roots of doubt in those two.
    pub roots: Slice,
    /// That of all new doubts which were never cleared, by how far they spread.
    pub doubts: Slice,
    /// When the likeliest root ran.
    pub root: Time,
    /// Loads that may have found an old value, each with how much that matters.
    loads: Vec<(Run<'a>, f32)>,
    /// When each of the program's own instructions first ran.
    debuts: Vec<Time>,
    /// The sites whose results no path reads, and those whose results some run has read.
    dead: FxHashSet<SiteId>,
    read: FxHashSet<SiteId>,
    /// The function that was running.
    pub function: Option<u32>,
}

impl<'a> Scene<'a> {
    fn own_runs(&self) -> impl Iterator<Item = Run<'a>> + use<'a> {
        self.trail.runs().filter(|run| run.site.owner != Owner::Library)
    }

    fn new_runs(&self) -> impl Iterator<Item = Run<'a>> {
        self.own_runs().filter(|run| run.node.like_runs == 0 && run.time <= self.time + SLACK)
    }

    /// The branches that decided that it came to this: the next, the latest, and the latest new ones.
    /// Where no value is wrong, the doubts around join them.
    fn path_seeds(&self) -> Vec<(Time, f32)> {
        let branches = Vec::from_iter(self.own_runs().filter(|it| it.site.class == Class::Branch));
        let mut seeds = Vec::new();
        for anchor in [self.time, self.healthy] {
            let split = branches.partition_point(|it| it.time <= anchor);
            let (before, after) = branches.split_at(split);
            seeds.extend(fading(after.iter().take_while(|it| it.time <= anchor + NEIGHBOURS)));
            seeds.extend(fading(before.iter().rev()));
            seeds.extend(fading(before.iter().rev().filter(|it| it.node.like_runs == 0)));
        }
        if self.culprits.is_empty() {
            let around =
                self.trail.during(self.time.saturating_sub(NEIGHBOURS)..=self.time + SLACK);
            seeds.extend(around.filter(Run::is_doubtful).map(|it| (it.time, 0.8)));
        }
        seeds
    }

    /// The new doubts that were never cleared, by how far they spread. A wrong checksum may be
    /// millions of runs old before it shows, and then only by a branch.
    fn open_doubts(&self) -> Vec<(Time, f32)> {
        let is_open = |run: &Run| run.is_doubtful() && run.node.origin != 0 && run.node.depth < 8;
        let reach = |run: Run| self.trail.node(run.node.origin).map_or(0, |origin| origin.reach);
        let open = self.new_runs().filter(is_open);
        open.map(|run| (run.time, f32::from(reach(run).min(16) + 4) / 20.0)).collect()
    }
}

fn fading<'a, 'b: 'a>(
    runs: impl Iterator<Item = &'a Run<'b>>,
) -> impl Iterator<Item = (Time, f32)> {
    runs.zip(0..8).map(|(run, rank)| (run.time, 0.75f32.powi(rank)))
}

impl<'a> Evidence<'a> {
    pub fn gather(scene: &'a Scene<'a>) -> Evidence<'a> {
        let trail = scene.trail;
        let sites = scene.own_runs().map(|it| it.node.site).unique();
        let inputs = trail.runs().flat_map(|it| it.node.inputs);
        let running = scene.own_runs().take_while(|it| it.time <= scene.time).last();
        let mut evidence = Evidence {
            scene,
            value: Slice::new(trail, scene.culprits.iter().map(|&it| (it, 1.0))),
            path: Slice::new(trail, scene.path_seeds()),
            roots: Slice::default(),
            doubts: Slice::new(trail, scene.open_doubts()),
            root: scene.healthy,
            loads: Vec::new(),
            debuts: scene.own_runs().filter(|it| it.node.runs == 0).map(|it| it.time).collect(),
            dead: sites.filter(|&it| oddities::is_dead(scene.machine, &trail.sites[it])).collect(),
            read: inputs.filter_map(|input| Some(trail.node(input)?.site)).collect(),
            function: running.map(|it| it.site.function),
        };
        evidence.find_roots();
        evidence.find_loads();
        evidence
    }

    fn find_roots(&mut self) {
        let roots = Vec::from_iter(self.sliced().map(|it| (it.time, self.as_root(it))));
        let leads = roots.iter().filter(|it| it.1 > LEAD);
        let likeliest = leads.max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0)));
        self.root = likeliest.map_or(self.root, |it| it.0);
        self.roots = Slice::new(self.scene.trail, roots);
    }

    fn find_loads(&mut self) {
        let is_load = |run: &Run| run.site.class == Class::Load;
        let unmatched =
            self.sliced().filter(|it| is_load(it) && it.node.standing != Standing::Matched);
        let weight = |run: Run| self.roots.share(run).max(self.share(run) * run.freshness());
        let leads = unmatched.map(|run| (run, weight(run))).filter(|it| it.1 > LEAD);
        let best = leads.sorted_by(|a, b| b.1.total_cmp(&a.1)).take(16);
        let stray = self.scene.new_runs().filter(|it| is_load(it) && it.node.is_stray);
        self.loads = best.chain(stray.take(4).map(|run| (run, 1.0))).collect();
    }

    fn sliced(&self) -> impl Iterator<Item = Run<'a>> {
        let trail = self.scene.trail;
        self.value.times().chain(self.path.times()).filter_map(move |time| trail.run(time))
    }

    /// The runs worth weighing: the new ones, those around the difference and its root, and two more
    /// of each instruction in the slices.
    pub fn candidates(&self) -> Vec<Run<'a>> {
        let anchors = [self.scene.time, self.scene.healthy, self.root];
        let is_near = |run: &Run| anchors.iter().any(|it| it.abs_diff(run.time) <= 2 * NEIGHBOURS);
        let owner = self.suspected_owner();
        let runs = self.scene.own_runs().filter(|it| it.site.owner == owner);
        let (mut chosen, others): (Vec<_>, Vec<_>) =
            runs.partition(|run| run.node.like_runs == 0 || is_near(run));
        let sliced = others.into_iter().filter(|&run| self.share(run) >= 0.2);
        let by_site = sliced.sorted_by_key(|run| run.site.pc).chunk_by(|run| run.site.pc);
        chosen.extend(by_site.into_iter().flat_map(|(_, runs)| runs.take(2)));
        chosen
    }

    /// If nothing that is tested has run by itself, it was inlined into the harness.
    fn suspected_owner(&self) -> Owner {
        let has_run = self.scene.own_runs().any(|it| it.site.owner == Owner::Tested);
        if has_run { Owner::Tested } else { Owner::Harness }
    }

    /// A run's share in the wrong value or the path.
    pub fn share(&self, run: Run) -> f32 {
        self.value.share(run).max(0.7 * self.path.share(run))
    }

    /// Whether it made a doubtful value out of sound ones.
    fn is_root(&self, run: Run) -> bool {
        let mut inputs = run.node.inputs.iter().filter_map(|&input| self.scene.trail.node(input));
        run.is_doubtful() && run.node.depth == 0 && inputs.all(|input| input.origin == 0)
    }

    /// How likely it is to be where the difference began.
    fn as_root(&self, run: Run) -> f32 {
        if self.is_root(run) || run.node.is_stray { self.share(run) * run.freshness() } else { 0.0 }
    }

    pub fn is_dead(&self, run: Run) -> bool {
        self.dead.contains(&run.node.site)
    }

    /// Whether it stores into its frame, and no run of it was seen to be read.
    pub fn is_unread_spill(&self, run: Run) -> bool {
        run.site.class == Class::Store
            && run.site.uses_frame()
            && !self.read.contains(&run.node.site)
    }

    /// How likely it is to be a store that has just missed the place which a load then read.
    pub fn as_near_miss(&self, run: Run) -> f32 {
        let has_missed = |load: &Run| {
            (load.node.inputs[0] + 1..load.time).contains(&run.time)
                && load.node.address.abs_diff(run.node.address) <= 8
        };
        let loads =
            self.loads.iter().filter(|it| run.site.class == Class::Store && has_missed(&it.0));
        loads.map(|it| it.1).fold(0.0, f32::max)
    }

    /// The logarithm of how many instructions first ran between a run and a time.
    pub fn distance(&self, run: Run, time: Time) -> f32 {
        let rank = |time| self.debuts.partition_point(|&it| it <= time);
        (rank(time).abs_diff(rank(run.time)) as f32).ln_1p()
    }

    pub fn before(&self, run: Run) -> impl Iterator<Item = Run<'a>> + use<'a> {
        self.scene.trail.during(run.time.saturating_sub(NEIGHBOURS)..=run.time - 1)
    }

    pub fn after(&self, run: Run) -> impl Iterator<Item = Run<'a>> + use<'a> {
        self.scene.trail.during(run.time + 1..=run.time + NEIGHBOURS)
    }
}
