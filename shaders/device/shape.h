#define FragmentA coopmat<float16_t, gl_ScopeSubgroup, M, K, gl_MatrixUseA>
#define FragmentB coopmat<float16_t, gl_ScopeSubgroup, K, N, gl_MatrixUseB>
#define FragmentC coopmat<float, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>
