import assert from 'node:assert/strict';
import { createCanvas } from '@napi-rs/canvas';
import { windowAround } from '../../core/map/box.js';
import { PICTURE_SIZE, unpackPicture } from '../../core/map/picture.js';
import { cellsOf } from '../../core/map/pieces.js';
import { columnOf, getTable } from '../../core/store/arrow.js';
import { getJsonObject } from '../../core/store/objects.js';
import { Snapshot } from '../../core/store/snapshot.js';
import { openStore } from '../../core/store/store.js';
import { Esle } from '../support/cli.js';
import { newFile } from '../support/files.js';
import { serve } from '../support/http.js';
import { OsmMap } from '../support/osm.js';

/** A tile whose one colour spells its x and y. */
function tileAt(x: number, y: number) {
  const canvas = createCanvas(256, 256);
  Object.assign(canvas.getContext('2d'), { fillStyle: `rgb(${x % 256},${y % 256},0)` }).fillRect(
    0,
    0,
    256,
    256,
  );
  return canvas.encodeSync('png');
}

function colourAt(lat: number, lon: number) {
  const north = Math.log(Math.tan(Math.PI / 4 + (lat * Math.PI) / 360)) / (2 * Math.PI);
  return [0.5 + lon / 360, 0.5 - north].map((share) => Math.floor(share * 65536) % 256);
}

describe('esle run --tiles', () => {
  it('fetches each tile once, past bad replies, and crops each window from them', async () => {
    const served: string[] = [];
    let requests = 0;
    using server = await serve((request, response) => {
      const [z, x, y] = request.url!.match(/\d+/g)!.map(Number);
      assert.equal(z, 16);
      requests++;
      if (requests === 3) return response.end(tileAt(x, y).subarray(0, -30));
      if (requests === 6) return response.end('<html>Sign in</html>');
      if (requests === 9) return response.writeHead(500).end();
      served.push(request.url!);
      return response.end(tileAt(x, y));
    });
    const map = new OsmMap({ west: 10.04, south: 45.04, east: 10.06, north: 45.055 });
    map.node([10.05, 45.05], { shop: 'bakery' });
    const esle = new Esle();
    const command = [
      ...['run', '--osm', newFile('map.osm.pbf', map.toPbf()), '--until', 'render'],
      ...['--profile', 'paper', '--tiles', `${server.origin}/{z}/{x}/{y}.png`],
    ];
    await esle.json(...command);
    await esle.json(...command, '--grid', 'h3:9', '--name', 'again');
    assert.equal(new Set(served).size, served.length);
    assert.equal(requests, served.length + 3);

    const store = await openStore(esle.store);
    const { manifest } = await Snapshot.open({ store: esle.store, name: 'map' });
    const pieces = await getJsonObject(store, manifest.pieces!);
    assert.equal(pieces.length, 4);
    for (const piece of pieces) {
      const pictures = columnOf<Uint8Array>(await getTable(store, piece.pictures!), 'raster');
      for (const [i, cell] of cellsOf(await getTable(store, piece.cells)).entries()) {
        const { west, south, east, north } = windowAround(cell);
        const rgb = unpackPicture(pictures[i]);
        for (const [column, row] of [
          [0, 0],
          [223, 0],
          [111, 111],
          [0, 223],
          [223, 223],
        ]) {
          const [across, down] = [column, row].map((pixel) => (pixel + 0.5) / PICTURE_SIZE);
          const expected = colourAt(north + down * (south - north), west + across * (east - west));
          const at = 3 * (row * PICTURE_SIZE + column);
          assert.deepEqual([rgb[at], rgb[at + 1]], expected);
        }
      }
    }
  });
});
