import { Footprints } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { meanOver } from '../../core/recording/downsample';
import type { MetricId } from '../../shared/metrics';
import { Chart } from '../charts/Chart';
import type { Series } from '../charts/series';
import { Swatch } from '../charts/Swatch';
import { Figure } from '../figures/Figure';
import { RESOURCES, type Resource } from '../resources';
import { captionOf, useScene, type Scene } from '../state/scene';
import { LaneTitle } from './LaneTitle';
import { LimitBadge } from './LimitBadge';
import { Notes } from './Notes';
import styles from './Overview.module.css';
import { shareSeries } from './pages';
import { useRecorded } from './recorded';
import { WaitLane } from './WaitLane';

interface Extra {
  id: MetricId;
  label: string;
}

interface Lane {
  resource: Resource;
  /** Unless it is the resource's. */
  label?: string;
  machine: [MetricId, ...MetricId[]];
  job: [MetricId, ...MetricId[]];
  /** A further figure, shown where the lane is tall enough. */
  extra?: Extra & { job?: Extra };
}

const CPU: Lane = {
  resource: 'cpu',
  machine: ['cpu.busy'],
  job: ['job.cpu'],
  extra: { label: 'I/O wait', id: 'cpu.iowait' },
};
const MEMORY: Lane = {
  resource: 'memory',
  machine: ['mem.used'],
  job: ['job.mem'],
  extra: { label: 'Available', id: 'mem.available' },
};
const GPU: Lane = {
  resource: 'gpu',
  machine: ['gpu.busy'],
  job: ['job.gpuBusy'],
  extra: { label: 'VRAM', id: 'gpu.memUsed', job: { label: 'Job VRAM', id: 'job.gpuMem' } },
};
const DISK: Lane = {
  resource: 'disk',
  machine: ['disk.read', 'disk.write'],
  job: ['job.read', 'job.write'],
  extra: { label: 'Write', id: 'disk.write', job: { label: 'Job write', id: 'job.write' } },
};

/** For a log of GPUs alone, which has room for a lane of VRAM. */
const GPU_ALONE: Lane = { ...GPU, extra: undefined };
const VRAM: Lane = {
  resource: 'gpu',
  label: 'VRAM',
  machine: ['gpu.memUsed'],
  job: ['job.gpuMem'],
};
const STEPS: Series[] = [{ id: 'job.steps', label: 'Steps', tone: 'cpu', mark: 'area' }];

interface LaneProps {
  lane: Lane;
  note?: ReactNode;
  first: boolean;
  last: boolean;
}

function StepsLane() {
  return (
    <section className={styles.lane} aria-label="Steps" data-slim>
      <div className={styles.figures}>
        <LaneTitle label="Steps" Icon={Footprints} tone="cpu" />
        <dl>
          <div className={styles.lead}>
            <dt>
              <Swatch tone="cpu" mark="area" />
              Pace
            </dt>
            <dd>
              <Figure id="job.steps" />
            </dd>
          </div>
        </dl>
      </div>
      <Chart title="Steps" series={STEPS} timeLabels={false} />
    </section>
  );
}

function ResourceLane({ lane, note, first, last }: LaneProps) {
  const { resource, machine, job, extra } = lane;
  const hasJob = useScene((scene) => scene.hasJob);
  const series = useMemo(
    () => shareSeries(resource, machine, hasJob ? job : null),
    [resource, machine, job, hasJob],
  );
  const { label = RESOURCES[resource].label } = lane;
  const recorded = useRecorded();
  const further = (hasJob && extra?.job) || extra;
  const owned = (owner: string) => (machine.length > 1 ? `${owner} read` : owner);
  return (
    <section className={styles.lane} aria-label={label} data-last={last}>
      <div className={styles.figures}>
        <LaneTitle {...RESOURCES[resource]} label={label} tone={resource} note={note} />
        <dl>
          <div className={styles.lead}>
            <dt>
              <Swatch tone={resource} mark="area" />
              {hasJob ? owned('Job') : lane === VRAM ? 'In use' : series[0]?.label}
            </dt>
            <dd>
              <Figure id={hasJob ? job[0] : machine[0]} withLimit={!hasJob} />
            </dd>
          </div>
          {hasJob && (
            <div>
              <dt>
                <Swatch tone="rest" mark="area" />
                {owned('Machine')}
              </dt>
              <dd>
                <Figure id={machine[0]} withLimit />
              </dd>
            </div>
          )}
          {further && recorded(further.id) && (
            <div>
              <dt>
                {machine.length > 1 && <Swatch tone={resource} mark="dashed" />}
                {further.label}
              </dt>
              <dd>
                <Figure id={further.id} />
              </dd>
            </div>
          )}
        </dl>
      </div>
      <Chart title={label} series={series} timeLabels={last} markLabels={first} />
    </section>
  );
}

function MissingGpu() {
  const reason = useScene(
    ({ health, source }) =>
      health.gpu?.reason ?? (source ? 'None was recorded.' : 'Looking for GPUs…'),
  );
  return (
    <section className={styles.missing} aria-label="GPU">
      <LaneTitle {...RESOURCES.gpu} tone="rest" />
      <p className={styles.reason} title={reason}>
        {reason}
      </p>
    </section>
  );
}

/** This machine's history holds every job that it has seen, so there it goes by the time on show. */
function showsSteps({ source, overview, range }: Scene): boolean {
  if (!overview.metricIds.includes('job.steps')) return false;
  return source !== null || meanOver(overview, 'job.steps', range) !== null;
}

export function Overview() {
  const { cpuLimited, memoryLimited, gpus } = useScene((scene) => scene.machine);
  const recorded = useRecorded();
  const hasSteps = useScene(showsSteps);
  const caption = useScene(captionOf);
  const onlyGpus = !recorded('cpu.busy') && !recorded('mem.used');
  const lanes = [
    { lane: CPU, note: cpuLimited && <LimitBadge /> },
    { lane: MEMORY, note: memoryLimited && <LimitBadge /> },
    ...(gpus.length > 0
      ? [{ lane: onlyGpus ? GPU_ALONE : GPU, note: gpus.length > 1 && `mean of ${gpus.length}` }]
      : []),
    ...(onlyGpus ? [{ lane: VRAM, note: gpus.length > 1 && `sum of ${gpus.length}` }] : []),
    { lane: DISK },
  ].filter(({ lane }) => recorded(lane.machine[0]));
  return (
    <>
      <div className={styles.overview}>
        {onlyGpus ? <p className={styles.caption}>{caption}</p> : <WaitLane />}
        {hasSteps && <StepsLane />}
        {lanes.map((entry, index) => (
          <ResourceLane
            key={entry.lane.machine[0]}
            {...entry}
            first={index === 0 && !hasSteps}
            last={index === lanes.length - 1}
          />
        ))}
        {gpus.length === 0 && <MissingGpu />}
      </div>
      <Notes />
    </>
  );
}
