import { Settings as Gear } from 'lucide-react';
import { lazy, Suspense } from 'react';
import { Button } from '../controls/Button';
import { openSettings, useSettings } from './settings-state';

const SettingsDialog = lazy(() => import('./SettingsDialog'));

export function SettingsButton() {
  const open = useSettings((state) => state.dialogOpen);
  return (
    <>
      <Button look="quiet" aria-label="Settings" title="Settings" onClick={openSettings}>
        <Gear aria-hidden />
      </Button>
      <Suspense>{open && <SettingsDialog />}</Suspense>
    </>
  );
}
