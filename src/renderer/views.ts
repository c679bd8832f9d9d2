import type { ComponentType } from 'react';
import { DiagnosisView } from './diagnosis/DiagnosisView';
import { PerformanceView } from './performance/PerformanceView';
import { ProcessesView } from './processes/ProcessesView';
import type { ViewId } from './state/navigation';

export const VIEWS: Record<ViewId, { label: string; View: ComponentType }> = {
  performance: { label: 'Performance', View: PerformanceView },
  processes: { label: 'Processes', View: ProcessesView },
  diagnosis: { label: 'Diagnosis', View: DiagnosisView },
};
