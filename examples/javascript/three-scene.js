// An ordinary three.js scene with a shadow. three.html records it, and this file does not know.
import * as THREE from 'three/webgpu';

const renderer = new THREE.WebGPURenderer();
renderer.setSize(400, 300);
renderer.shadowMap.enabled = true;
document.body.append(renderer.domElement);

const camera = new THREE.PerspectiveCamera(45, 4 / 3);
camera.position.set(0, 3, 6);
camera.lookAt(0, 0, 0);

const sun = new THREE.DirectionalLight('white', 2);
sun.position.set(2, 5, 2);
sun.castShadow = true;

const floor = new THREE.Mesh(new THREE.PlaneGeometry(8, 8), new THREE.MeshLambertMaterial({name: 'floor'}));
floor.rotateX(-Math.PI / 2).translateZ(-1.5);
floor.receiveShadow = true;

const knot = new THREE.Mesh(
  new THREE.TorusKnotGeometry(0.8, 0.25),
  new THREE.MeshPhongMaterial({name: 'knot', color: 'orange'}),
);
knot.castShadow = true;

const scene = new THREE.Scene().add(new THREE.AmbientLight('white', 0.3), sun, floor, knot);
await renderer.setAnimationLoop((timeMs) => {
  knot.rotation.set(timeMs / 1500, timeMs / 1000, 0);
  renderer.render(scene, camera);
});
