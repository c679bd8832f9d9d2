import { Share } from 'lucide-react';
import { Button } from '../controls/Button';
import { useSceneStore } from '../state/scene';
import { exportSnapshot } from './snapshot';

export function ExportMenu() {
  const store = useSceneStore();
  return (
    <Button aria-label="Export" onClick={() => void exportSnapshot(store.getState())}>
      <Share aria-hidden />
      Export
    </Button>
  );
}
