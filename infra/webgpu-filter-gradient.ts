/**
 * The gradient of a convolution's filter, as a matrix product.
 *
 * The backend's own kernel gives each weight one thread, which walks every pixel of the batch: the
 * compact encoder's first layer is 3,968 threads of 32,768 steps. Laying the patches out as rows
 * hands the sum to the backend's tiled matrix product.
 */
import * as tf from '@tensorflow/tfjs';
import webgpu, { type WebGPUProgram } from '@tensorflow/tfjs-backend-webgpu';

const { computeDispatch, flatDispatchLayout } = webgpu.webgpu_util;

const LAY_OUT_PATCHES = `
  fn main(index: i32) {
    if (index >= uniforms.size) { return; }
    let at = getCoordsFromIndex(index); // image, row, column, place in the patch
    let channels = uniforms.xShape[3];
    let tap = at[3] / channels;
    let pixel = at.yz * uniforms.strides - uniforms.pads + vec2(tap / uniforms.width, tap % uniforms.width);
    var value = 0.0;
    if (all(pixel >= vec2(0)) && all(pixel < uniforms.xShape.yz)) {
      value = getX(at[0], pixel.x, pixel.y, at[3] % channels);
    }
    setOutputAtIndex(index, value);
  }`;

export const filterGradient: tf.KernelConfig = {
  kernelName: tf.Conv2DBackpropFilter,
  backendName: 'webgpu',
  kernelFunc: ({ inputs, attrs, backend }) => {
    if (!(backend instanceof webgpu.WebGPUBackend)) throw new Error('this kernel is for WebGPU');
    const { x, dy } = inputs as Record<'x' | 'dy', tf.Tensor4D>;
    const { filterShape, strides, pad } = attrs as unknown as tf.Conv2DBackpropFilterAttrs;
    const conv = tf.backend_util.computeConv2DInfo(x.shape, filterShape, strides, 1, pad);
    const patchSize = conv.filterHeight * conv.filterWidth * conv.inChannels;

    const outputShape = [...dy.shape.slice(0, 3), patchSize];
    const dispatchLayout = flatDispatchLayout(outputShape);
    const workgroupSize: WebGPUProgram['workgroupSize'] = [64, 1, 1];
    const program: WebGPUProgram = {
      shaderKey: 'layOutPatches',
      variableNames: ['x'],
      uniforms: 'pads : vec2<i32>, strides : vec2<i32>, width : i32,',
      size: true,
      outputShape,
      workgroupSize,
      dispatchLayout,
      dispatch: computeDispatch(dispatchLayout, outputShape, workgroupSize),
      getUserCode: () => LAY_OUT_PATCHES,
    };
    const uniforms = [
      [conv.padInfo.top, conv.padInfo.left],
      [conv.strideHeight, conv.strideWidth],
      [conv.filterWidth],
    ].map((data) => ({ type: 'int32', data }));

    return tf.tidy(() => {
      const laidOut = backend.runWebGPUProgram(program, [x], 'float32', uniforms);
      const patches = tf.reshape(tf.engine().makeTensorFromTensorInfo(laidOut), [-1, patchSize]);
      return tf.reshape(
        tf.matMul(patches, tf.reshape(dy, [-1, conv.outChannels]), true),
        filterShape,
      );
    });
  },
};
