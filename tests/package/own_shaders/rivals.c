/* Stands for a user's own versions of the libraries inside Kiln, which Kiln must neither clash with nor call.
 */
#include <stdlib.h>

void ZSTD_decompress(void) { abort(); }
void ZSTD_getFrameContentSize(void) { abort(); }
void XXH64(void) { abort(); }
void vkGetInstanceProcAddr(void) { abort(); }
