import { app } from 'electron';

/** Leaves as much of the machine as possible to the job. Must run before the app is ready. */
export function reduceFootprint(): void {
  // The GPU and its memory belong to the job, and our drawing would show in its figures.
  app.disableHardwareAcceleration();
  // Each frame's garbage dies young, and V8 would answer by growing its heap for good.
  app.commandLine.appendSwitch('js-flags', '--max-semi-space-size=1 --optimize-for-size');
  if (process.platform === 'linux') {
    // GTK would load the whole OpenGL driver, some 35 MB, only to choose a pixel format.
    process.env.GDK_GL = 'disable';
    // One process fewer. Only here, where this idle service has no sandbox to lose.
    app.commandLine.appendSwitch('enable-features', 'NetworkServiceInProcess2');
  }
}
