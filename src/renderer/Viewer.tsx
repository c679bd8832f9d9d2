import type { ReactNode } from 'react';
import styles from './App.module.css';
import { Header } from './header/Header';
import { VerdictBanner } from './header/VerdictBanner';
import { ShortcutList } from './keyboard/ShortcutList';
import { useEngine } from './state/engine';
import { useNavigation } from './state/navigation';
import { useScene } from './state/scene';
import { TimelineBar } from './timeline/TimelineBar';
import { SCENE_VIEWS, type Views } from './views';

/** The window: a header with these `tools` at its end, and one of the `views`. */
export function Viewer({ views, tools }: { views: Views; tools?: ReactNode }) {
  const view = useNavigation((navigation) => navigation.view);
  const silent = useEngine((engine) => engine.silentSince !== null);
  const live = useScene((scene) => scene.live);
  const { View, label } = views[view] ?? SCENE_VIEWS.performance;
  const ofScene = view in SCENE_VIEWS;
  return (
    <div className={styles.app}>
      <Header views={views} tools={tools}>
        {ofScene && <VerdictBanner />}
        {ofScene && <TimelineBar />}
      </Header>
      <main className={styles.view} aria-label={label} data-stale={ofScene && silent && live}>
        <View />
      </main>
      <ShortcutList />
    </div>
  );
}
