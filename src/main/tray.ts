import { app, Menu, nativeImage, Tray } from 'electron';
import { join } from 'node:path';
import icon from '../../build/icon.png';
import type { Verdict } from '../shared/report';
import { asDesktopText } from './notify';

/** In pixels. macOS shows an icon at its own size, and the others scale it. */
const ICON_SIZE = process.platform === 'darwin' ? 18 : 64;

/** The icon that stands for the app while it has no window. */
export class AppTray {
  private tray: Tray | undefined;
  private tooltip = 'Stallwatch';

  constructor(private readonly open: () => void) {}

  setShown(shown: boolean): void {
    if (shown) this.tray ??= this.create();
    else {
      this.tray?.destroy();
      this.tray = undefined;
    }
  }

  setVerdict(verdict: Verdict | null): void {
    const tooltip = verdict ? `Stallwatch: ${asDesktopText(verdict.headline)}` : 'Stallwatch';
    if (tooltip !== this.tooltip) this.tray?.setToolTip(tooltip);
    this.tooltip = tooltip;
  }

  private create(): Tray {
    const image = nativeImage.createFromPath(join(__dirname, icon)).resize({ width: ICON_SIZE });
    const tray = new Tray(image).on('click', this.open);
    tray.setToolTip(this.tooltip);
    tray.setContextMenu(
      Menu.buildFromTemplate([
        { label: 'Open Stallwatch', click: this.open },
        { label: 'Quit', click: () => app.quit() },
      ]),
    );
    return tray;
  }
}
