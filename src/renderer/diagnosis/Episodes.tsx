import { ArrowRight, TrendingDown } from 'lucide-react';
import { causeOf, costOf, pointerTo, remedyOf, sizeOf } from '../../core/telling/episodes';
import { Button } from '../controls/Button';
import { openDiagnosis } from '../state/navigation';
import { isJudging, useScene } from '../state/scene';
import { select } from '../state/steering';
import view from './DiagnosisView.module.css';
import styles from './Episodes.module.css';
import { Fix } from './Fix';

/** For the banner, whose verdict on the whole may be green. */
export function EpisodePointer() {
  const episodes = useScene((scene) => scene.episodes);
  const [costliest, ...others] = episodes ?? [];
  if (!costliest) return null;
  return (
    <Button
      data-severity="notice"
      onClick={() => {
        if (others.length === 0) select({ from: costliest.from, to: costliest.to });
        openDiagnosis();
      }}
    >
      <TrendingDown aria-hidden />
      {pointerTo(episodes)}
      <ArrowRight aria-hidden />
    </Button>
  );
}

export function Episodes() {
  const episodes = useScene((scene) => scene.episodes);
  const clock = useScene((scene) => scene.clock);
  const judging = useScene(isJudging);
  if (!episodes?.length) return null;
  return (
    <section className={view.panel} aria-label="Slowdowns" aria-busy={judging}>
      <div className={view.titled}>
        <h2 className={view.heading}>Slowdowns</h2>
        <span className={view.quiet}>Against the job’s usual pace, the costliest first</span>
      </div>
      <ol className={styles.list}>
        {episodes.map((episode) => {
          const { from, to } = episode;
          const [when, remedy] = [clock.range(episode), remedyOf(episode)];
          return (
            <li key={from}>
              <div className={styles.head} data-severity="notice">
                <TrendingDown aria-hidden />
                <p>
                  <b>{sizeOf(episode)}</b> <span className={styles.when}>{when}</span>
                  <span className={view.quiet}>{costOf(episode)}</span>
                </p>
                <Button aria-label={`Diagnose ${when}`} onClick={() => select({ from, to })}>
                  Diagnose
                </Button>
              </div>
              <p>{causeOf(episode)}</p>
              {remedy && <p className={styles.remedy}>{remedy.text}</p>}
              {remedy?.fix && <Fix code={remedy.fix} />}
            </li>
          );
        })}
      </ol>
    </section>
  );
}
