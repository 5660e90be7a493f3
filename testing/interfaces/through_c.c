// Solves one row of options.txt through the C interface, on the CPU. test_options.py runs it in a folder that
// holds each array as a file of raw bytes, with the arguments KEY=VALUE. It writes x.bin and prints the
// method, preconditioner and precision, or prints the refusal.
#include <felsic.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  const char* name;
  int constant;
} Named;

// No two kinds of choice share a constant, so one table serves them all.
static const Named names[] = {{"lu", FELSIC_LU},
                              {"cholesky", FELSIC_CHOLESKY},
                              {"ldlt", FELSIC_LDLT},
                              {"qr", FELSIC_QR},
                              {"cg", FELSIC_CG},
                              {"minres", FELSIC_MINRES},
                              {"bicgstab", FELSIC_BICGSTAB},
                              {"gmres", FELSIC_GMRES},
                              {"idr", FELSIC_IDR},
                              {"none", FELSIC_NO_PRECONDITIONER},
                              {"jacobi", FELSIC_JACOBI},
                              {"block-jacobi", FELSIC_BLOCK_JACOBI},
                              {"ilu0", FELSIC_ILU0},
                              {"ic0", FELSIC_IC0},
                              {"amg", FELSIC_AMG},
                              {"amd", FELSIC_AMD},
                              {"dissection", FELSIC_DISSECTION},
                              {"natural", FELSIC_NATURAL},
                              {"mixed", FELSIC_MIXED},
                              {"double", FELSIC_DOUBLE},
                              {"backward", FELSIC_BACKWARD},
                              {"forward", FELSIC_FORWARD},
                              {"transpose", FELSIC_TRANSPOSE},
                              {"adjoint", FELSIC_ADJOINT},
                              {"lower", FELSIC_HERMITIAN_LOWER},
                              {"upper", FELSIC_HERMITIAN_UPPER},
                              {"real", FELSIC_REAL},
                              {"complex", FELSIC_COMPLEX},
                              {"dense", FELSIC_DENSE},
                              {"sparse", FELSIC_CSR}};
enum { name_count = sizeof names / sizeof *names, most_bytes = 1 << 18 };

static char** arguments;

/// The value of an argument, or an empty string if it is not given.
static const char* text(const char* key) {
  const size_t length = strlen(key);
  for (char** word = arguments; *word != NULL; ++word) {
    if (strncmp(*word, key, length) == 0 && (*word)[length] == '=') return *word + length + 1;
  }
  return "";
}

static int number(const char* key) { return (int)strtol(text(key), NULL, 10); }

static int constant(const char* key) {
  for (int k = 0; k < name_count; ++k) {
    if (strcmp(names[k].name, text(key)) == 0) return names[k].constant;
  }
  return FELSIC_DEFAULT;
}

static const char* name_of(int wanted) {
  for (int k = 0; k < name_count; ++k) {
    if (names[k].constant == wanted) return names[k].name;
  }
  return "unknown";
}

/// Reads a file into `memory`, which has `most_bytes`, and returns that.
static void* load(const char* path, void* memory) {
  FILE* file = fopen(path, "rb");
  if (file == NULL || fread(memory, 1, most_bytes, file) == most_bytes) abort();
  fclose(file);
  return memory;
}

static void save(const char* path, const felsic_matrix* x) {
  const size_t count = (size_t)x->rows * (x->scalar == FELSIC_REAL ? 1 : 2);
  FILE* file = fopen(path, "wb");
  if (file == NULL || fwrite(x->values, sizeof(double), count, file) != count || fclose(file) != 0) abort();
}

static felsic_matrix read_matrix(void) {
  static double values[most_bytes / sizeof(double)];
  static int32_t offsets[most_bytes / sizeof(int32_t)];
  static int32_t indices[most_bytes / sizeof(int32_t)];
  const int rows = number("rows");
  load("values.bin", values);
  if (constant("form") == FELSIC_DENSE)
    return felsic_dense(constant("field"), rows, number("columns"), values, rows);
  load("offsets.bin", offsets);
  load("indices.bin", indices);
  return felsic_sparse(FELSIC_CSR, constant("field"), FELSIC_INT32, rows, number("columns"), offsets[rows],
                       offsets, indices, values);
}

static felsic_options read_options(void) {
  felsic_options options = felsic_default_options();
  options.device = FELSIC_CPU;
  options.method = constant("method");
  options.precision = constant("precision");
  options.accuracy = constant("accuracy");
  options.tolerance = strtod(text("tolerance"), NULL);
  options.preconditioner = constant("preconditioner");
  options.restart = number("restart");
  options.shadow_dimension = number("shadow_dimension");
  options.block_size = number("block_size");
  options.rcond = strtod(text("rcond"), NULL);
  options.ordering = constant("ordering");
  options.use_guess = *text("guess") != '\0';
  return options;
}

int main(int argc, char** argv) {
  static double b_values[most_bytes / sizeof(double)];
  static double x_values[most_bytes / sizeof(double)];
  static double null_values[most_bytes / sizeof(double)];
  (void)argc;
  arguments = argv;
  felsic_matrix a = read_matrix();
  a.triangle = constant("triangle");
  const felsic_matrix null_space =
      felsic_dense(FELSIC_REAL, a.columns, 1, load("null_space.bin", null_values), a.columns);
  felsic_options options = read_options();
  if (*text("null_space") != '\0') options.null_space = &null_space;
  if (*text("near_null_space") != '\0') options.near_null_space = &null_space;
  const int op = constant("op");
  const int64_t equations = op == FELSIC_DEFAULT ? a.rows : a.columns;
  const int64_t unknowns = op == FELSIC_DEFAULT ? a.columns : a.rows;
  const felsic_matrix b = felsic_dense(a.scalar, equations, 1, load("b.bin", b_values), equations);
  felsic_matrix x = felsic_dense(a.scalar, unknowns, 1, load("guess.bin", x_values), unknowns);

  felsic_solver* solver = NULL;
  felsic_report report = {.size = sizeof report};
  int status = felsic_create(&solver, &a, &options);
  if (status == FELSIC_OK) status = felsic_solve(solver, op, &b, &x);
  if (status == FELSIC_OK) status = felsic_get_report(solver, &report);
  felsic_destroy(solver);
  if (status == FELSIC_OK) {
    save("x.bin", &x);
    printf("%s %s %s", name_of(report.method), name_of(report.preconditioner),
           report.precision == FELSIC_MIXED ? "single" : "double");
  } else if (status == FELSIC_NOT_SUPPORTED) {
    printf("refused: %s", felsic_last_error());
  } else {
    printf("%s: %s", status == FELSIC_INVALID_ARGUMENT ? "invalid" : "failed", felsic_last_error());
  }
  return 0;
}
