import styles from './App.module.css';
import { useMarkFirstFigures } from './first-figures';
import { Header } from './header/Header';
import { ShortcutList } from './keyboard/ShortcutList';
import { useEngine } from './state/engine';
import { useNavigation } from './state/navigation';
import { useScene } from './state/scene';
import { VIEWS } from './views';

export function App() {
  const view = useNavigation((navigation) => navigation.view);
  const silent = useEngine((engine) => engine.silentSince !== null);
  const live = useScene((scene) => scene.live);
  const { View, label } = VIEWS[view];
  useMarkFirstFigures();
  return (
    <div className={styles.app}>
      <Header />
      <main className={styles.view} aria-label={label} data-stale={silent && live}>
        <View />
      </main>
      <ShortcutList />
    </div>
  );
}
