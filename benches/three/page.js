// Builds the three.js scene: a model plays its clip on a floor or in a set, with 4x MSAA and a shadow.
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";

/** @typedef {{ size: number[], position: number[][], target: number[], focalLength: number, frames: number, clip?: string, hold?: number, places?: number[][], leads?: number[], set?: string }} Shot */

/** @returns {Promise<THREE.Group>} The set. As in sweatbox, its shell casts no shadow. */
async function loadSet() {
  const { scene } = await new GLTFLoader().loadAsync("/set.glb");
  scene.traverse((node) => Object.assign(node, { castShadow: !node.name.startsWith("shell"), receiveShadow: true }));
  return scene;
}

/**
 * @param {Shot} shot
 * @returns {Promise<(frame: number) => string>} Renders a frame, counted from 1, to a PNG data URL.
 */
export async function prepare(shot) {
  const [width, height] = shot.size;
  const renderer = new THREE.WebGLRenderer({ antialias: true });
  renderer.setSize(width, height);
  renderer.shadowMap.enabled = true;

  const key = new THREE.DirectionalLight(0xffffff, 2.2);
  key.position.set(-2, 4, 3);
  key.castShadow = true;
  key.shadow.mapSize.set(1024, 1024);
  key.shadow.normalBias = 0.02;
  // The shadow map covers 10 m unless a crowd needs more.
  const reach = Math.max(5, ...(shot.places ?? []).map(([x, , z]) => Math.hypot(x, z) + 1));
  Object.assign(key.shadow.camera, { left: -reach, right: reach, bottom: -reach, top: reach, near: -reach });
  const floor = new THREE.Mesh(new THREE.PlaneGeometry(20, 20), new THREE.MeshLambertMaterial({ color: 0x606368 }));
  floor.rotation.x = -Math.PI / 2;
  floor.receiveShadow = true;
  const model = await new GLTFLoader().loadAsync("/model.glb");
  // A clip finds a nameless node by its UUID. A copy gets a new UUID, so the old one becomes the node's name.
  model.scene.traverse((node) => Object.assign(node, { castShadow: true, receiveShadow: true, frustumCulled: false, name: node.name || node.uuid }));
  const scene = new THREE.Scene().add(key, shot.set ? await loadSet() : floor, new THREE.HemisphereLight(0xffffff, 0x444444, 1));
  scene.background = new THREE.Color(0x3a3d42);

  const mixers = (shot.places ?? [[0, 0, 0]]).map((place) => {
    const copy = clone(model.scene);
    scene.add(copy);
    copy.position.fromArray(place);
    const mixer = new THREE.AnimationMixer(copy);
    mixer.clipAction(model.animations.find((clip) => clip.name === shot.clip) ?? model.animations[0]).play();
    return mixer;
  });
  const camera = new THREE.PerspectiveCamera(50, width / height, 0.1, 100);
  camera.filmGauge = 36;
  camera.setFocalLength(shot.focalLength);
  const [from, to] = shot.position.map((point) => new THREE.Vector3().fromArray(point));

  return (frame) => {
    mixers.forEach((mixer, index) => mixer.setTime((frame - ((frame - 1) % (shot.hold ?? 1)) + (shot.leads?.[index] ?? 0)) / 24));
    camera.position.lerpVectors(from, to, (frame - 1) / (shot.frames - 1));
    camera.lookAt(new THREE.Vector3().fromArray(shot.target));
    renderer.render(scene, camera);
    return renderer.domElement.toDataURL("image/png");
  };
}
