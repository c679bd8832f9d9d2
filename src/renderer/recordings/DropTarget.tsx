import { Notices } from '../notices/Notices';

export function DropTarget() {
  return <Notices />;
}
