import type { Cause, Evidence, Finding } from '../../shared/report';
import type { Scene, Spotlight } from '../state/scene';

/** The verdict's cause, or what stands in for one. */
export type Standing =
  Cause | 'collecting' | 'judging' | 'unread' | 'unrecorded' | 'starting-up' | 'no-job';

export function standingOf(scene: Scene): Standing {
  const { verdict, phases, hasJob, subject, fault, source } = scene;
  if (!verdict) return !subject ? 'collecting' : fault ? 'unread' : 'judging';
  if (scene.judged && !verdict.range) return 'unrecorded';
  if (verdict.severity !== 'none') return verdict.cause;
  if (phases.at(-1)?.kind === 'start-up') return 'starting-up';
  // A log knows of no job, and is judged all the same.
  return hasJob || source || phases.length > 0 ? verdict.cause : 'no-job';
}

/** The findings, after the verdict unless it is one of them. */
export function judgementsOf({
  verdict,
  findings,
}: Pick<Scene, 'verdict' | 'findings'>): Finding[] {
  if (!verdict || findings.some(({ cause }) => cause === verdict.cause)) return findings;
  return [{ ...verdict, etaSeconds: null }, ...findings];
}

export interface Exhibit {
  finding: Finding;
  evidence: Evidence;
}

function find(findings: Finding[], { cause, index, metrics }: Spotlight): Exhibit | null {
  for (const finding of findings.filter((one) => one.cause === cause)) {
    const evidence = [finding.evidence[index], ...finding.evidence].find(
      (one) => one?.metrics.join() === metrics.join(),
    );
    if (evidence) return { finding, evidence };
  }
  return null;
}

/** The evidence that the user chose, as it reads now; null once it no longer holds. */
export function spotlit(scene: Scene): Exhibit | null {
  return scene.spotlight && find(judgementsOf(scene), scene.spotlight);
}

/** What to chart: the user's choice, or else the first evidence of what matters most. */
export function exhibitOf(scene: Scene): Exhibit | null {
  const [first = null] = [...scene.findings, ...judgementsOf(scene)].flatMap((finding) =>
    finding.evidence
      .filter(({ metrics }) => metrics.length > 0)
      .map((evidence) => ({ finding, evidence })),
  );
  return spotlit(scene) ?? first;
}
