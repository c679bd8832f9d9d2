import type { Report, Verdict } from '../../shared/report';
import { deviceNames, PrivateDevices } from './devices';
import type { User } from './people';
import { privateHealth, programOf } from './private-archive';
import { privateLabels, textsOf } from './private-labels';
import { Scrubber } from './scrub';
import { isOthersJob } from './survey';

/** What stands between a rival's program and its PID. */
const RIVALS_SCRIPT = /(?<=^\S+) .*?(?= \(PID \d+\))/s;

type Words = Pick<Verdict, 'headline' | 'evidence' | 'advice'> & { cause: string };

/** For a report that was not made from a `PrivateArchive`, such as the one on show in the window. */
export function privateReport(report: Report, user: User): Report {
  const { machine, job, metrics, collectors } = report;
  const known = deviceNames(Object.keys(metrics));
  const texts = [
    ...known,
    ...textsOf(report),
    ...Object.values(collectors).map(({ reason }) => reason ?? ''),
  ];
  const scrub = new Scrubber(user, [], texts);
  const devices = new PrivateDevices(scrub, known);
  const jobName = job && isOthersJob(collectors) ? programOf(job.name) : (job?.name ?? '');

  function withoutScripts({ cause, headline }: Words): string {
    if (cause === 'contention') return headline.replace(RIVALS_SCRIPT, '');
    return job ? headline.replace(job.name, () => jobName) : headline;
  }

  function reword<Judgement extends Words>(judgement: Judgement): Judgement {
    const { evidence, advice } = judgement;
    return {
      ...judgement,
      headline: scrub.prose(withoutScripts(judgement)),
      evidence: evidence.map(({ text, metrics }) => ({
        text: scrub.prose(text),
        metrics: metrics.map((id) => devices.metric(id)),
      })),
      advice: advice.map(({ text, fix }) => ({
        text: scrub.prose(text),
        fix: fix && scrub.prose(fix),
      })),
    };
  }

  return {
    ...report,
    ...privateLabels(report, scrub),
    machine: { ...machine, hostname: scrub.hostname(machine.hostname) },
    job: job && { ...job, name: scrub.text(jobName) },
    verdict: reword(report.verdict),
    findings: report.findings.map(reword),
    episodes: report.episodes?.map((episode) => ({ ...episode, verdict: reword(episode.verdict) })),
    metrics: Object.fromEntries(
      Object.entries(metrics).map(([id, summary]) => [devices.metric(id), summary]),
    ),
    collectors: privateHealth(collectors, scrub) as Report['collectors'],
  };
}
