// The peer's scene: a model's first clip over a floor, with 4x MSAA and a shadow.
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/** @typedef {{ size: number[], position: number[][], target: number[], focalLength: number, frames: number }} Shot */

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
  const floor = new THREE.Mesh(new THREE.PlaneGeometry(20, 20), new THREE.MeshLambertMaterial({ color: 0x606368 }));
  floor.rotation.x = -Math.PI / 2;
  floor.receiveShadow = true;
  const model = await new GLTFLoader().loadAsync("/model.glb");
  model.scene.traverse((node) => Object.assign(node, { castShadow: true, frustumCulled: false }));
  const scene = new THREE.Scene().add(key, floor, model.scene, new THREE.HemisphereLight(0xffffff, 0x444444, 1));
  scene.background = new THREE.Color(0x3a3d42);

  const mixer = new THREE.AnimationMixer(model.scene);
  mixer.clipAction(model.animations[0]).play();
  const camera = new THREE.PerspectiveCamera(50, width / height, 0.1, 100);
  camera.filmGauge = 36;
  camera.setFocalLength(shot.focalLength);
  const [from, to] = shot.position.map((point) => new THREE.Vector3().fromArray(point));

  return (frame) => {
    mixer.setTime(frame / 24);
    camera.position.lerpVectors(from, to, (frame - 1) / (shot.frames - 1));
    camera.lookAt(new THREE.Vector3().fromArray(shot.target));
    renderer.render(scene, camera);
    return renderer.domElement.toDataURL("image/png");
  };
}
