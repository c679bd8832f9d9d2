import type { Machine } from '../../shared/machine';
import { describeMetric, METRICS, type MetricId } from '../../shared/metrics';
import type { Series } from '../charts/series';
import type { Resource } from '../resources';
import { OVERVIEW } from '../state/navigation';
import { valueNow, type Scene } from '../state/scene';

export interface ChartSpec {
  title: string;
  series: Series[];
}

export interface FigureGroup {
  title: string;
  metrics: MetricId[];
}

export interface Page {
  id: string;
  resource: Resource;
  title: string;
  subtitle: string;
  /** Its figures stand against a container's limit. */
  limited?: boolean;
  /** The rail's figures, each with the word before it. */
  summary: { id: MetricId; label?: string }[];
  sparkline: Series[];
  /** The first is the large one. */
  charts: ChartSpec[];
  figures: FigureGroup[];
}

/** The table's metrics under `family`, less those that appear as another's limit. */
function metricsOf(family: string, instance = ''): MetricId[] {
  const ids = Object.keys(METRICS)
    .filter((pattern) => pattern.slice(0, pattern.lastIndexOf('.')) === family)
    .map((pattern) => pattern.replace('*', () => instance) as MetricId);
  const limits = new Set(ids.map((id) => describeMetric(id).limit));
  return ids.filter((id) => !limits.has(id));
}

/** The host's figures differ from the machine's only inside a limited container. */
function machineGroup(family: string, limited: boolean): FigureGroup {
  const metrics = metricsOf(family).filter((id) => limited || !id.startsWith(`${family}.host`));
  return { title: limited ? 'Container' : 'Machine', metrics };
}

/** The first metric is an area; a second is its dashed counterpart, as writes are to reads. */
function seriesOf(tone: Series['tone'], ...ids: MetricId[]): Series[] {
  return ids.map((id, index) => ({
    id,
    label: describeMetric(id).label,
    tone,
    mark: index === 0 ? 'area' : 'dashed',
  }));
}

/** The job's share in colour over the machine in grey. Without a job, the machine in colour. */
export function shareSeries(
  resource: Resource,
  machineIds: MetricId[],
  jobIds: MetricId[] | null,
  whole = 'Machine',
): Series[] {
  if (!jobIds) return seriesOf(resource, ...machineIds);
  const owned = (owner: string) => (series: Series) => ({
    ...series,
    label: machineIds.length > 1 ? `${owner} ${series.label.toLowerCase()}` : owner,
    ...(series.id === 'job.cpu' && { percentOf: 'cpu.cores' as const }),
  });
  return [
    ...seriesOf('rest', ...machineIds).map(owned(whole)),
    ...seriesOf(resource, ...jobIds).map(owned('Job')),
  ];
}

function joined(...parts: (string | null | false | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}

function flowOf(resource: Resource, inward: MetricId, outward: MetricId, labels: [string, string]) {
  return {
    resource,
    summary: [
      { id: inward, label: labels[0] },
      { id: outward, label: labels[1] },
    ],
    sparkline: seriesOf(resource, inward, outward),
  };
}

function storageOf(prefix: `${'disk' | 'mount'}.${string}`) {
  const flow = flowOf('disk', `${prefix}.read`, `${prefix}.write`, ['Read', 'Write']);
  const charts = [
    { title: 'Transfer', series: flow.sparkline },
    { title: 'Requests', series: seriesOf('disk', `${prefix}.readOps`, `${prefix}.writeOps`) },
    { title: 'Latency', series: seriesOf('disk', `${prefix}.latency`) },
  ];
  return { ...flow, id: prefix, charts };
}

/** The Performance view's pages after Overview, in the rail's order. */
export function pagesOf(machine: Machine, hasJob: boolean): Page[] {
  const ofJob = (...ids: MetricId[]) => (hasJob ? ids : null);
  const jobGroup = (metrics: MetricId[], title = 'Job') => (hasJob ? [{ title, metrics }] : []);
  const jobStorage = jobGroup(
    ['job.read', 'job.write', 'job.readTotal', 'job.dataSize'],
    'Job, on all storage',
  );

  const cpu: Page = {
    id: 'cpu',
    resource: 'cpu',
    title: 'CPU',
    subtitle: joined(machine.cpuModel, `${machine.cores.length} logical cores`),
    limited: machine.cpuLimited,
    summary: [{ id: 'cpu.busy' }, { id: 'cpu.cores' }],
    sparkline: seriesOf('cpu', 'cpu.busy'),
    charts: [{ title: 'Busy', series: shareSeries('cpu', ['cpu.busy'], ofJob('job.cpu')) }],
    figures: [
      machineGroup('cpu', machine.cpuLimited),
      ...jobGroup(['job.cpu', 'job.processes', 'job.cpuThrottled', 'job.othersCpu']),
    ],
  };

  const memory: Page = {
    id: 'memory',
    resource: 'memory',
    title: 'Memory',
    subtitle: '',
    limited: machine.memoryLimited,
    summary: [{ id: 'mem.used' }],
    sparkline: seriesOf('memory', 'mem.used'),
    charts: [
      { title: 'In use', series: shareSeries('memory', ['mem.used'], ofJob('job.mem')) },
      { title: 'Cache', series: seriesOf('memory', 'mem.cache') },
      { title: 'Swapping', series: seriesOf('memory', 'mem.swapIn', 'mem.swapOut') },
    ],
    figures: [
      machineGroup('mem', machine.memoryLimited),
      ...jobGroup(['job.mem', 'job.memHeld', 'job.memAvailable', 'job.majorFaults']),
    ],
  };

  const gpus = machine.gpus.map(({ id, name, driver }): Page => {
    const gpu = `gpu.${id}` as const;
    const share = (field: 'busy' | 'memUsed') =>
      shareSeries('gpu', [`${gpu}.${field}`], ofJob(`job.${gpu}.${field}`), 'Whole GPU');
    return {
      id: gpu,
      resource: 'gpu',
      title: `GPU ${id}`,
      subtitle: joined(name, driver && `driver ${driver}`),
      summary: [{ id: `${gpu}.busy` }, { id: `${gpu}.memUsed` }],
      sparkline: seriesOf('gpu', `${gpu}.busy`),
      charts: [
        { title: 'Busy', series: share('busy') },
        { title: 'VRAM', series: share('memUsed') },
        { title: 'Power', series: seriesOf('gpu', `${gpu}.power`) },
      ],
      figures: [
        { title: 'This GPU', metrics: metricsOf('gpu.*', id) },
        ...jobGroup(metricsOf('job.gpu.*', id)),
      ],
    };
  });

  const disks = machine.disks.map(({ id, model, kind, mountPoints }): Page => {
    const storage = storageOf(`disk.${id}`);
    return {
      ...storage,
      title: `Disk ${id}`,
      subtitle: joined(
        model,
        kind?.toUpperCase(),
        mountPoints.length > 0 && `mounted at ${mountPoints.join(', ')}`,
      ),
      charts: [...storage.charts, { title: 'Busy', series: seriesOf('disk', `disk.${id}.busy`) }],
      figures: [
        { title: 'This disk', metrics: metricsOf('disk.*', id) },
        { title: 'All disks', metrics: metricsOf('disk') },
        ...jobStorage,
      ],
    };
  });

  const mounts = machine.mounts.map(({ id, server, fileSystem }): Page => ({
    ...storageOf(`mount.${id}`),
    title: id,
    subtitle: joined(server, fileSystem),
    figures: [{ title: 'This mount', metrics: metricsOf('mount.*', id) }, ...jobStorage],
  }));

  const traffic = flowOf('network', 'net.receive', 'net.send', ['In', 'Out']);
  const network: Page = {
    ...traffic,
    id: 'network',
    title: 'Network',
    subtitle: machine.interfaces.join(', '),
    charts: [{ title: 'Traffic', series: traffic.sparkline }],
    figures: [
      { title: 'All interfaces', metrics: metricsOf('net') },
      ...machine.interfaces.map((name) => ({ title: name, metrics: metricsOf('net.*', name) })),
    ],
  };

  return [cpu, memory, ...gpus, ...disks, ...mounts, network];
}

/** The page that shows a metric. Among several, as for a total over disks, the busiest. */
export function pageOfMetric(scene: Scene, metric: string): Pick<Page, 'id' | 'title'> {
  const shows = (id: MetricId) => id === metric || describeMetric(id).limit === metric;
  const load = ({ summary: [first] }: Page) => (first && valueNow(scene, first.id)) ?? 0;
  const [busiest] = pagesOf(scene.machine, true)
    .filter(
      (page) =>
        page.figures.some((group) => group.metrics.some(shows)) ||
        (page.resource === 'gpu' && /^(gpu\.\w+|job\.gpu[A-Z]\w+)$/.test(metric)) ||
        (page.resource === 'cpu' && metric.startsWith('cpu.')),
    )
    .sort((a, b) => load(b) - load(a));
  return busiest ?? { id: OVERVIEW, title: 'Overview' };
}
