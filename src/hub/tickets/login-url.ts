import type { Credential } from '../accounts/accounts.ts';
import type { Services } from '../services.ts';

/** A link that signs its person in once. A browser sends nothing after the # to any server, so no proxy logs the code. */
export async function loginUrl({ tickets, url }: Services, credential: Credential): Promise<string> {
  return `${url()}/login#${await tickets.issue(credential, { for: 'login' })}`;
}
