import type { ComponentType } from 'react';
import { DiagnosisView } from './diagnosis/DiagnosisView';
import { PerformanceView } from './performance/PerformanceView';
import { ProcessesView } from './processes/ProcessesView';
import { FILTER_ID } from './processes/Toolbar';
import type { ViewId } from './state/navigation';

interface ViewSpec {
  label: string;
  View: ComponentType;
  /** The field that `/` goes to. */
  filterId?: string;
}

export type Views = Partial<Record<ViewId, ViewSpec>>;

/** Those that draw the scene, and need no engine to show a source. */
export const SCENE_VIEWS = {
  performance: { label: 'Performance', View: PerformanceView },
  processes: { label: 'Processes', View: ProcessesView, filterId: FILTER_ID },
  diagnosis: { label: 'Diagnosis', View: DiagnosisView },
} satisfies Views;
