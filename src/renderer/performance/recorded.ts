import { useMemo } from 'react';
import { useShallow } from 'zustand/react/shallow';
import type { MetricId } from '../../shared/metrics';
import { useScene } from '../state/scene';
import type { Page } from './pages';

export type Recorded = (id: MetricId) => boolean;

/** Whether a metric is worth a place. A log may lack most; this machine says why it lacks any. */
export function useRecorded(): Recorded {
  const ids = useScene(
    useShallow(({ source, overview }) => (source && overview.span ? overview.metricIds : null)),
  );
  return useMemo(() => {
    const known = ids && new Set(ids);
    return (id) => known?.has(id) ?? true;
  }, [ids]);
}

/** The pages, less the charts, figures and whole pages of which nothing was recorded. */
export function recordedOnly(pages: Page[], recorded: Recorded): Page[] {
  return pages
    .map((page) => ({
      ...page,
      summary: page.summary.filter(({ id }) => recorded(id)),
      charts: page.charts.filter(({ series }) => series.some(({ id }) => recorded(id))),
      figures: page.figures
        .map((group) => ({ ...group, metrics: group.metrics.filter(recorded) }))
        .filter(({ metrics }) => metrics.length > 0),
    }))
    .filter(({ charts, figures }) => charts.length + figures.length > 0);
}
