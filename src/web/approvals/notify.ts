/** The browser's own notifications. */
import { SerialQueue } from '../../protocol/serial-queue.ts';
import workerUrl from './notification-worker.js?url&no-inline';

/** Chromium forgets a notification that is still on its way to the screen when the list of them is read. */
const showings = new SerialQueue();

export interface Notice {
  /** Tabs that raise the same one show it once. */
  tag: string;
  title: string;
  body: string;
  /** What a press on it opens, unless the page can answer the press itself by `onOpen`. */
  url: string;
  onOpen: () => void;
}

export function notificationPermission(): NotificationPermission | 'absent' {
  return window.isSecureContext && 'Notification' in window ? Notification.permission : 'absent';
}

/** Answers with the way to withdraw it. */
export async function notify({ tag, title, body, url, onOpen }: Notice): Promise<() => void> {
  const options = { tag, body, requireInteraction: true, data: url };
  try {
    const notification = new Notification(title, options);
    notification.addEventListener('click', () => {
      window.focus();
      onOpen();
    });
    return () => notification.close();
  } catch (error) {
    // Chrome on Android has the constructor, but lets only a service worker notify.
    if (!(error instanceof TypeError)) {
      throw error;
    }
  }

  const registration = await activeWorker();
  const [shown] = await showings.run(async () => {
    await registration.showNotification(title, options);
    return registration.getNotifications({ tag });
  });
  return () => shown?.close();
}

/** Its scope is the assets' folder, where no page is, so `serviceWorker.ready` would never come. */
async function activeWorker(): Promise<ServiceWorkerRegistration> {
  const registration = await navigator.serviceWorker.register(workerUrl);
  const coming = registration.installing ?? registration.waiting;
  while (!registration.active && coming && coming.state !== 'redundant') {
    await new Promise((resolve) => coming.addEventListener('statechange', resolve, { once: true }));
  }
  return registration;
}
