import { attributeGpuUse, type GpuAttribution } from '../../core/gpu/attribute';
import { findCandidates } from '../../core/job/candidates';
import { membersOf, type JobMembers } from '../../core/job/members';
import { JobPicker } from '../../core/job/picker';
import { jobName } from '../../core/job/programs';
import { writeJobGpuTotals, writeJobTotals } from '../../core/job/totals';
import { listProcesses } from '../../core/processes/list';
import { ProcessTable, type TrackedProcess } from '../../core/processes/table';
import { ABOUT_A_SECOND_MS } from '../../shared/frame';
import type { Job, JobChoice, ProcessList } from '../../shared/processes';
import type { Draft, JobProbe, Source } from '../source';

/** Past these, processes are read once a second whatever the interval, and idle members in turn. */
const LARGE = { job: 64, machine: 1500 };
const MAX_CANDIDATES = 8;

/** Keeps the process table, and follows the job in it. */
export class JobWatch {
  job: Job | null = null;
  candidates: Job[] = [];
  /** The process that the user chose has ended, or never was. */
  choiceIsGone = false;
  private readonly table = new ProcessTable();
  private readonly picker = new JobPicker();
  private choice: JobChoice = { mode: 'auto' };
  private root: TrackedProcess | undefined;
  private members: JobMembers | undefined;
  private probe: JobProbe | undefined;
  private gpu: GpuAttribution | null = null;
  private surveyedAtMs = -Infinity;

  constructor(
    private readonly source: Source,
    /** Our own PID, where the source is this machine. */
    private readonly selfPid: number | null,
    private readonly dataPath?: string,
  ) {}

  choose(choice: JobChoice): void {
    this.choice = choice;
    this.choiceIsGone = false;
    this.follow(undefined);
    this.hurry();
  }

  /** Has the next frame go over the whole machine. */
  hurry(): void {
    this.surveyedAtMs = -Infinity;
  }

  /** Returns whether it went over the whole machine, and not only the job. */
  scan({ nowMs, gpuUse }: Draft, thorough: boolean): boolean {
    const survey = nowMs - this.surveyedAtMs >= ABOUT_A_SECOND_MS;
    const all = this.members?.all ?? [];
    const largeJob = all.length > LARGE.job;
    if (!survey && (!this.root || largeJob || this.table.size > LARGE.machine)) return false;
    const watched = new Set(
      all.filter((member) => !largeJob || member.stirring).map(({ pid }) => pid),
    );
    if (this.choice.mode === 'pid') watched.add(this.choice.pid);
    this.table.update(this.source.processes.scan({ nowMs, watched, thorough: thorough && survey }));
    this.gpu =
      gpuUse &&
      attributeGpuUse(
        gpuUse,
        this.table,
        gpuUse.length > 0 ? this.source.processes.gpuHolders() : null,
      );

    if (this.root && !this.isAlive(this.root)) {
      this.choiceIsGone = this.choice.mode === 'pid';
      this.follow(undefined);
    }
    if (survey) {
      this.surveyedAtMs = nowMs;
      this.pick(nowMs);
    }
    this.job = this.root ? this.describe(this.root) : null;
    this.members = this.root && membersOf(this.root, this.gpu);
    return survey;
  }

  measure(draft: Draft): void {
    const { members } = this;
    if (!members) return;
    writeJobTotals(draft.values, members.all);
    if (this.gpu) writeJobGpuTotals(draft.values, members.all, draft.machine.gpus, this.gpu);
    (this.probe ??= this.source.probeJob(this.dataPath)).collect(draft, members);
  }

  list(): ProcessList {
    return listProcesses(this.table, this.members?.all ?? [], this.gpu);
  }

  close(): void {
    this.follow(undefined);
  }

  private pick(nowMs: number): void {
    const candidates = findCandidates(this.table, this.gpu, this.table.get(this.selfPid ?? -1));
    this.candidates = candidates.slice(0, MAX_CANDIDATES).map(({ root }) => this.describe(root));
    if (this.choice.mode === 'auto') {
      this.follow(this.picker.pick(candidates, this.gpu, this.isAlive, nowMs));
    } else if (this.choice.mode === 'pid' && !this.root && !this.choiceIsGone) {
      const chosen = this.table.get(this.choice.pid);
      this.choiceIsGone = !chosen || !this.isAlive(chosen);
      if (!this.choiceIsGone) this.follow(chosen);
    }
  }

  private follow(root: TrackedProcess | undefined): void {
    if (root === this.root) return;
    this.probe?.close();
    this.probe = undefined;
    this.root = root;
    this.members = undefined;
    this.job = null;
  }

  private readonly isAlive = (process: TrackedProcess): boolean => {
    const { state, threads } = process.reading;
    // A process whose main thread has left reads as a zombie while the others go on.
    return this.table.get(process.pid) === process && (state !== 'zombie' || (threads ?? 1) > 1);
  };

  private describe(root: TrackedProcess): Job {
    const { pid, startTime } = root.reading;
    const inferred = this.gpu?.inferred;
    const gpuInferred =
      !!inferred?.size && root.subtree().some((member) => inferred.has(member.pid));
    return { pid, startTime, name: jobName(root.reading), gpuInferred };
  }
}
