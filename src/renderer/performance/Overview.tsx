import { useMemo, type ReactNode } from 'react';
import type { MetricId } from '../../shared/metrics';
import { Chart } from '../charts/Chart';
import { Swatch } from '../charts/Swatch';
import { Figure } from '../figures/Figure';
import { RESOURCES, type Resource } from '../resources';
import { useScene } from '../state/scene';
import { LaneTitle } from './LaneTitle';
import { LimitBadge } from './LimitBadge';
import styles from './Overview.module.css';
import { shareSeries } from './pages';
import { WaitLane } from './WaitLane';

interface Extra {
  id: MetricId;
  label: string;
}

interface Lane {
  resource: Resource;
  machine: [MetricId, ...MetricId[]];
  job: [MetricId, ...MetricId[]];
  /** A further figure, shown where the lane is tall enough. */
  extra: Extra & { job?: Extra };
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

interface LaneProps {
  lane: Lane;
  note?: ReactNode;
  last?: boolean;
}

function ResourceLane({ lane, note, last = false }: LaneProps) {
  const { resource, machine, job, extra } = lane;
  const hasJob = useScene((scene) => scene.hasJob);
  const series = useMemo(
    () => shareSeries(resource, machine, hasJob ? job : null),
    [resource, machine, job, hasJob],
  );
  const { label } = RESOURCES[resource];
  const extraOfJob = hasJob ? extra.job : undefined;
  const owned = (owner: string) => (machine.length > 1 ? `${owner} read` : owner);
  return (
    <section className={styles.lane} aria-label={label} data-last={last}>
      <div className={styles.figures}>
        <LaneTitle {...RESOURCES[resource]} tone={resource} note={note} />
        <dl>
          <div className={styles.lead}>
            <dt>
              <Swatch tone={resource} mark="area" />
              {hasJob ? owned('Job') : series[0]?.label}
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
          <div className={hasJob ? styles.optional : undefined}>
            <dt>
              {machine.length > 1 && <Swatch tone={resource} mark="dashed" />}
              {extraOfJob?.label ?? extra.label}
            </dt>
            <dd>
              <Figure id={extraOfJob?.id ?? extra.id} />
            </dd>
          </div>
        </dl>
      </div>
      <Chart title={label} series={series} timeLabels={last} />
    </section>
  );
}

function MissingGpu() {
  const reason = useScene(({ health }) => health.gpu?.reason ?? 'Looking for GPUs…');
  return (
    <section className={styles.missing} aria-label="GPU">
      <LaneTitle {...RESOURCES.gpu} tone="rest" />
      <p className={styles.reason} title={reason}>
        {reason}
      </p>
    </section>
  );
}

export function Overview() {
  const { cpuLimited, memoryLimited, gpus } = useScene((scene) => scene.machine);
  const gpuNote = gpus.length > 1 && `mean of ${gpus.length}`;
  return (
    <div className={styles.overview}>
      <WaitLane />
      <ResourceLane lane={CPU} note={cpuLimited && <LimitBadge />} />
      <ResourceLane lane={MEMORY} note={memoryLimited && <LimitBadge />} />
      {gpus.length > 0 && <ResourceLane lane={GPU} note={gpuNote} />}
      <ResourceLane lane={DISK} last />
      {gpus.length === 0 && <MissingGpu />}
    </div>
  );
}
