/* unload LIBRARY unused|destroyed|alive|refused: loads and unloads Kiln a few times, leaving a context in
 * that state each time, and then exits. */
#include <dlfcn.h>
#include <kiln/kiln.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FROM(library, name) ((__typeof__(&(name)))dlsym(library, #name))

static const char* state;

static void expect(bool holds, const char* what) {
  if (holds) return;
  printf("FAILED with a context that is %s: %s\n", state, what);
  exit(EXIT_FAILURE);
}

static void use(void* library) {
  kiln_context* context = NULL;
  const kiln_status status = FROM(library, kiln_context_create)(NULL, &context);
  const char* error = FROM(library, kiln_last_error)();
  expect(status == (strcmp(state, "refused") == 0 ? KILN_UNSUPPORTED : KILN_OK), error);
  if (status != KILN_OK) return;

  kiln_buffer* buffer = NULL;
  expect(FROM(library, kiln_buffer_create)(context, 16, &buffer) == KILN_OK, "a buffer is made");
  expect(FROM(library, kiln_buffer_write)(buffer, 0, "data", 4) == KILN_OK, "a write is queued");
  if (strcmp(state, "alive") == 0) return;
  FROM(library, kiln_buffer_destroy)(buffer);
  FROM(library, kiln_context_destroy)(context);
}

static void* load_and_unload(void* path) {
  void* library = dlopen(path, RTLD_NOW);
  expect(library != NULL, dlerror());
  if (strcmp(state, "unused") != 0) use(library);
  expect(dlclose(library) == 0, "the library closes");
  return NULL;
}

int main(int argc, char** argv) {
  if (argc != 3) return EXIT_FAILURE;
  state = argv[2];
  load_and_unload(argv[1]);

  /* A thread that ends must run no destructor of code that has gone. */
  pthread_t thread;
  expect(pthread_create(&thread, NULL, load_and_unload, argv[1]) == 0, "a thread starts");
  expect(pthread_join(thread, NULL) == 0, "the thread ends");

  load_and_unload(argv[1]);
  return EXIT_SUCCESS;
}
