import {loadBundle} from '../store/bundles.ts';

loadBundle('sidecar');
