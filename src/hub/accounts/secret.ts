import { hash } from 'node:crypto';
import { randomText } from '../../protocol/ids.ts';

/** 256 random bits, behind a prefix that a secret scanner can find. */
export function newSecret(): string {
  return `codesk_${randomText(32)}`;
}

/** A secret is too random to guess, so a plain hash is enough. */
export function hashSecret(secret: string): string {
  return hash('sha256', secret, 'base64url');
}
