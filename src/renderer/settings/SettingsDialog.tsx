import { Dialog } from '../controls/Dialog';
import { useSettings } from './settings-state';

export default function SettingsDialog() {
  const close = () => useSettings.setState({ dialogOpen: false });
  return (
    <Dialog title="Settings" closeLabel="Done" onClose={close}>
      {null}
    </Dialog>
  );
}
