import { Info } from 'lucide-react';
import type { CSSProperties } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { describeMetric } from '../../shared/metrics';
import { Chart } from '../charts/Chart';
import { CoreGrid } from '../charts/CoreGrid';
import { Swatch } from '../charts/Swatch';
import { Figure } from '../figures/Figure';
import { explainUnknown } from '../figures/unknown';
import { RESOURCES } from '../resources';
import { captionOf, useScene, valueNow } from '../state/scene';
import { LimitBadge } from './LimitBadge';
import type { ChartSpec, FigureGroup, Page } from './pages';
import styles from './ResourcePage.module.css';

function ChartCard({ title, series }: ChartSpec) {
  return (
    <div className={styles.chartCard}>
      <div className={styles.chartHeading}>
        <h3>{title}</h3>
        {series.length > 1 &&
          series.map((one) => (
            <span key={one.id}>
              <Swatch {...one} />
              {one.label}
            </span>
          ))}
      </div>
      <Chart title={title} series={series} />
    </div>
  );
}

function CoresCard() {
  const cores = useScene((scene) => scene.machine.cores);
  return (
    <div className={styles.chartCard}>
      <div className={styles.chartHeading}>
        <h3>Each core</h3>
      </div>
      <div className={styles.cores}>
        <CoreGrid cores={cores} />
      </div>
    </div>
  );
}

function Figures({ title, metrics }: FigureGroup) {
  // Two rows of figures each, so that the groups share one line where they can.
  const columns = Math.max(2, Math.ceil(metrics.length / 2));
  return (
    <div className={styles.group} style={{ '--columns': columns } as CSSProperties}>
      <h3 className={styles.caption}>{title}</h3>
      <dl>
        {metrics.map((id) => {
          const { label, help } = describeMetric(id);
          return (
            <div key={id} title={help}>
              <dt>{label}</dt>
              <dd>
                <Figure id={id} withLimit />
              </dd>
            </div>
          );
        })}
      </dl>
    </div>
  );
}

/** The collectors' own words on the dashes above. */
function Reasons({ groups }: { groups: FigureGroup[] }) {
  const reasons = useScene(
    useShallow((scene) => [
      ...new Set(
        groups
          .flatMap((group) => group.metrics)
          .filter((id) => valueNow(scene, id) === null)
          .flatMap((id) => explainUnknown(scene, id).reason ?? []),
      ),
    ]),
  );
  return reasons.map((reason) => (
    <p key={reason} className={styles.reason}>
      <Info aria-hidden />
      {reason}
    </p>
  ));
}

export function ResourcePage({ page }: { page: Page }) {
  const { resource, title, subtitle, limited, charts, figures } = page;
  const { Icon } = RESOURCES[resource];
  const manyCores = useScene((scene) => scene.machine.cores.length > 32);
  const caption = useScene(captionOf);
  const [main, ...others] = charts;
  return (
    <>
      <div className={styles.heading} data-resource={resource}>
        <Icon aria-hidden />
        <h2>{title}</h2>
        {limited && <LimitBadge />}
        <p className={styles.subtitle}>{subtitle}</p>
      </div>
      <div className={styles.main}>{main && <ChartCard {...main} />}</div>
      {(others.length > 0 || resource === 'cpu') && (
        <div className={styles.others} data-tall={resource === 'cpu' && manyCores}>
          {resource === 'cpu' && <CoresCard />}
          {others.map((chart) => (
            <ChartCard key={chart.title} {...chart} />
          ))}
        </div>
      )}
      <div className={styles.figures}>
        {figures.map((group) => (
          <Figures key={group.title} {...group} />
        ))}
        {caption && (
          <p className={styles.reason}>
            <Info aria-hidden />
            {caption}
          </p>
        )}
        <Reasons groups={figures} />
      </div>
    </>
  );
}
