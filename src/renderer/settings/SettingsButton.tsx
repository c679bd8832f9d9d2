import { Settings as Gear, TriangleAlert } from 'lucide-react';
import { lazy, Suspense } from 'react';
import { Button } from '../controls/Button';
import { openSettings, useSettings } from './settings-state';

const SettingsDialog = lazy(() => import('./SettingsDialog'));

/** Also the warning that history is not being saved, which the dialog explains. */
export function SettingsButton() {
  const open = useSettings((state) => state.dialogOpen);
  const fault = useSettings((state) => state.historyFault);
  return (
    <>
      <Button
        look={fault ? 'plain' : 'quiet'}
        data-severity={fault ? 'serious' : undefined}
        aria-label={fault ? `Settings. ${fault}` : 'Settings'}
        title={fault ?? 'Settings'}
        onClick={openSettings}
      >
        {fault ? <TriangleAlert aria-hidden /> : <Gear aria-hidden />}
      </Button>
      <Suspense>{open && <SettingsDialog />}</Suspense>
    </>
  );
}
