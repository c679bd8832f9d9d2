import type { Monitor } from '../node/monitor';
import type { Update } from '../shared/api';
import type { TimeRange } from '../shared/frame';

/** Passes the monitor's updates to the page, but only while someone can see them. */
export class PageFeed {
  private subscribed = false;
  private visible = true;
  private wantsProcesses = false;

  constructor(
    private readonly monitor: Pick<Monitor, 'recording' | 'state' | 'watchProcesses'>,
    private readonly send: (update: Update) => void,
  ) {}

  publish(update: Update): void {
    if (this.subscribed && this.visible) this.send(update);
  }

  /** The window is on its way back to the screen, and needs what it missed first. */
  openDiagnosis(range?: TimeRange): void {
    this.setVisible(true);
    this.publish({ openDiagnosis: { range } });
  }

  subscribe(): void {
    this.subscribed = true;
    this.catchUp();
  }

  /** The page has gone, and what it asked for with it. */
  forgetPage(): void {
    this.subscribed = false;
    this.watchProcesses(false);
  }

  watchProcesses(watch: boolean): void {
    this.wantsProcesses = watch;
    this.monitor.watchProcesses(watch && this.visible);
  }

  setVisible(visible: boolean): void {
    if (visible === this.visible) return;
    this.visible = visible;
    this.watchProcesses(this.wantsProcesses);
    this.catchUp();
  }

  private catchUp(): void {
    this.publish({ history: this.monitor.recording.toHistory(), state: this.monitor.state });
  }
}
