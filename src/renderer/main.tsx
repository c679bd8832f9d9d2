import './styles/tokens.css';
import './styles/base.css';
import { createRoot } from 'react-dom/client';
import { App } from './App';
import { listenForShortcuts } from './keyboard/shortcuts';
import { acceptUpdate } from './state/engine';
import { liveScene } from './state/live-scene';
import { SceneContext } from './state/scene';

window.stallwatch.subscribe(acceptUpdate);
listenForShortcuts();

createRoot(document.getElementById('root') as HTMLElement).render(
  <SceneContext value={liveScene}>
    <App />
  </SceneContext>,
);
