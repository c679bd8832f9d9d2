import { ArrowRight, ChevronDown, Lightbulb } from 'lucide-react';
import { useId } from 'react';
import type { Evidence, Verdict } from '../../shared/report';
import { Button } from '../controls/Button';
import { pageOfMetric } from '../performance/pages';
import { openPage } from '../state/navigation';
import { useSceneStore } from '../state/scene';
import common from '../styles/common.module.css';
import styles from './VerdictDetails.module.css';

function EvidenceLink({ evidence, panelId }: { evidence: Evidence; panelId: string }) {
  const store = useSceneStore();
  const [metric] = evidence.metrics;
  if (!metric) return <p className={styles.item}>{evidence.text}</p>;
  const page = pageOfMetric(store.getState(), metric);
  return (
    <button
      type="button"
      className={styles.item}
      popoverTarget={panelId}
      popoverTargetAction="hide"
      onClick={() => openPage(page.id)}
    >
      {evidence.text}
      <span className={styles.destination}>
        {page.title}
        <ArrowRight aria-hidden />
      </span>
    </button>
  );
}

export function VerdictDetails({ verdict: { evidence, advice } }: { verdict: Verdict }) {
  const panelId = useId();
  const label = advice.length > 0 ? 'Evidence and advice' : 'Evidence';
  return (
    <div className={styles.anchor}>
      <Button popoverTarget={panelId}>
        {label}
        <ChevronDown aria-hidden />
      </Button>
      <div id={panelId} className={styles.panel} popover="auto" role="dialog" aria-label={label}>
        {evidence.length > 0 && <h2 className={common.caption}>Evidence</h2>}
        {evidence.map((item, index) => (
          <EvidenceLink key={index} evidence={item} panelId={panelId} />
        ))}
        {advice.length > 0 && <h2 className={common.caption}>What to try</h2>}
        {advice.map(({ text }, index) => (
          <p key={index} className={styles.item}>
            <Lightbulb aria-hidden />
            {text}
          </p>
        ))}
      </div>
    </div>
  );
}
