import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ABSTRACT_SOCKET, FAR_ADDRESS, inOwnNetwork, NEAR_PORT } from './fixtures/network.ts';
import { newMachine, startHost, startOrdinaryHost, startSandbox, temporaryFolder } from './fixtures/sandbox.ts';

/** A reply takes milliseconds; the gateway drops some attempts in silence. */
const read = (address: string) => `timeout 5 socat -u ${address} - 2>/dev/null`;
const fetchFrom = (host: string) =>
  `node -e 'fetch("http://${host}/").then((r) => r.text(), () => "failed").then(console.log)'`;

/** A server that answers only once its client has finished sending. */
async function startEcho(host: string) {
  const server = createServer({ allowHalfOpen: true }, async (socket) => {
    const chunks: Buffer[] = [];
    socket.on('data', (chunk) => chunks.push(chunk)).on('end', () => socket.end(Buffer.concat(chunks)));
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, host), 'listening');
  return (server.address() as AddressInfo).port;
}

describe.each([
  ['root', startHost],
  ['an ordinary user', startOrdinaryHost],
])('when %s runs Codesk', (_user, start) => {
  test("the outside is reached by name, and the host's loopback and abstract sockets are not", async () => {
    const host = await start(newMachine({ network: 'outside' }), inOwnNetwork());
    expect(await host.run(fetchFrom('far.test'))).toBe('far');

    const near = [`TCP:127.0.0.1:${NEAR_PORT}`, `TCP:127.0.0.53:${NEAR_PORT}`, `ABSTRACT-CONNECT:${ABSTRACT_SOCKET}`];
    for (const address of near) {
      expect(await host.runOnHost(read(address)), address).toBe('near');
    }

    const gatewayAndResolver = [`TCP:10.0.2.2:${NEAR_PORT}`, `TCP:10.0.2.3:${NEAR_PORT}`];
    const attempts = [...near, ...gatewayAndResolver].map((address) => `${read(address)} | sed 's/^/${address} /' &`);
    expect(await host.run(`${attempts.join('\n')}\nwait`)).toBe('');
  });

  test("no datagram reaches the host's loopback, also from a socket that is tied to the outside interface", async () => {
    const host = await start(newMachine({ network: 'outside' }), inOwnNetwork());
    for (const address of ['127.0.0.1', '0.0.0.0', '10.0.2.2', '10.0.2.3', '10.0.2.255', '255.255.255.255']) {
      await host.run(`echo ${address} | socat -u - UDP4-SENDTO:${address}:${NEAR_PORT},broadcast,so-bindtodevice=tap0`);
    }

    // Packets are passed on in order, so after an answer from outside, those above have had their turn.
    expect(await host.run(fetchFrom(FAR_ADDRESS))).toBe('far');
    await host.runOnHost(`echo host | socat -u - UDP4-SENDTO:127.0.0.1:${NEAR_PORT}`);
    await expect.poll(() => host.runOnHost('cat "$WORLD/datagrams"')).toBe('host');
  });

  test('a forward works beside the outside network', async () => {
    const host = await start(newMachine({ network: 'outside', forwards: [NEAR_PORT] }), inOwnNetwork());
    expect(await host.run(read(`TCP:localhost:${NEAR_PORT}`))).toBe('near');
  });

  test('link-local addresses have no route, and the guest cannot change that', async () => {
    const host = await start(newMachine({ network: 'outside' }), inOwnNetwork());
    expect(await host.run('ip route delete unreachable 169.254.0.0/16')).toMatch(/not permitted/);
    expect(await host.run('ip route')).toContain('unreachable 169.254.0.0/16');
  });

  test('with no network there is loopback alone, and a forwarded port under 1024', async () => {
    const host = await start(newMachine({ network: 'none', forwards: [80] }), inOwnNetwork());
    expect(await host.run("ip -brief link show up | cut -d' ' -f1")).toBe('lo');
    expect(await host.run(fetchFrom(FAR_ADDRESS))).toBe('failed');
    expect(await host.run(read('TCP:localhost:80'))).toBe('near');
    expect(await host.run(read(`TCP:localhost:${NEAR_PORT}`))).toBe('');
  });
});

test('a forward carries all bytes both ways to a server on 127.0.0.1 or ::1, however long the state path', async () => {
  const forwards = [await startEcho('127.0.0.1'), await startEcho('::1')];
  const { run } = await startSandbox(newMachine({ forwards }, join(temporaryFolder(), 'long'.repeat(40))));

  await run('head -c 3000000 /dev/urandom >sent');
  for (const port of forwards) {
    expect(await run(`socat -t 30 - TCP:localhost:${port} <sent | cmp - sent && echo same`)).toBe('same');
  }
});

test('a forward to a port where nothing listens yet closes the connection, and works once a server is there', async () => {
  const host = await startHost(newMachine({ forwards: [3000] }), inOwnNetwork());
  expect(await host.run(`${read('TCP:localhost:3000')}; echo $?`)).toBe('0');

  await host.runOnHost("socat TCP4-LISTEN:3000,bind=127.0.0.1 'EXEC:echo late' >/dev/null 2>&1 &");
  await expect.poll(() => host.run(read('TCP:localhost:3000'))).toBe('late');
});
