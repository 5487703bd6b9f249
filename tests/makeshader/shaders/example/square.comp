#version 460
#include "interface.h"

void main() {
  coopmat<float16_t, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseA> a;
  coopmat<float16_t, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseB> b;
  coopMatLoad(a, matrix_f16, 0, SIDE, gl_CooperativeMatrixLayoutRowMajor);
  coopMatLoad(b, matrix_f16, 0, SIDE, gl_CooperativeMatrixLayoutRowMajor);
  coopmat<float, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseAccumulator> sum =
      coopmat<float, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseAccumulator>(0.0);
  coopMatStore(coopMatMulAdd(a, b, sum), square_u32, 0, SIDE, gl_CooperativeMatrixLayoutRowMajor);
}
