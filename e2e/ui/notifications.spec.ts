import { expect } from '@playwright/test';
import type { Notification } from 'electron';
import type { RunningApp } from '../support/app';
import { processRowOf, tab, test } from './support/fixtures';
import { startSleeper } from './support/sleeper';

/** A test display has no notification service, so this keeps what would be handed to one. */
function catchNotifications({ app }: RunningApp) {
  return app.evaluateHandle(({ Notification }) => {
    const shown: Notification[] = [];
    Notification.prototype.show = function (this: Notification) {
      shown.push(this);
    };
    return shown;
  });
}

test('a job’s end is announced while minimised, unless the user ended it', async ({ open }) => {
  const [ended, dying] = await Promise.all([startSleeper('ended'), startSleeper('dying')]);
  const running = await open({ args: ['--pid', String(ended.pid)] });
  const { app, page } = running;
  const shown = await catchNotifications(running);
  const picker = page.getByTestId('job-picker');
  await expect(picker).toContainText('ended');
  await page.keyboard.press('2');
  await processRowOf(page, ended.pid).click();
  await page.keyboard.press('Delete');
  await page.getByRole('dialog').getByRole('button', { name: 'End task' }).click();
  await expect(picker).not.toContainText('ended');

  await page.evaluate((pid) => window.stallwatch.chooseJob({ mode: 'pid', pid }), dying.pid!);
  await expect(picker).toContainText('dying');
  const frame = await app.browserWindow(page);
  await frame.evaluate((it) => it.minimize());
  await expect.poll(() => frame.evaluate((it) => it.isMinimized())).toBe(true);
  dying.kill('SIGKILL');
  await expect
    .poll(() => shown.evaluate((all) => all.map(({ title }) => title)))
    .toEqual([expect.stringMatching(/^dying.* ended/)]);

  await shown.evaluate(([first]) => first?.emit('click'));
  await expect(tab(page, 'Diagnosis')).toHaveAttribute('aria-selected', 'true');
  await expect(page.getByTestId('verdict')).toContainText('Selection');
  await expect.poll(() => frame.evaluate((it) => it.isMinimized())).toBe(false);
});
