// hiprtc, forwarded to NVRTC. Its "code object" is a cubin dressed up with AMD's machine number and metadata:
//   the cubin, with a changed header | one program header | the cubin's own header | the note
#include <cuda.h>
#include <elf.h>
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NT_AMDGPU_METADATA 32
#define ARCHITECTURE "--offload-arch="

// What HIP has and CUDA spells otherwise.
static const char PRELUDE[] =
    "#define __shfl(value, lane) __shfl_sync(~0u, value, lane)\n"
    "#define __ballot(vote) __ballot_sync(~0u, vote)\n"
    "#define __builtin_amdgcn_wave_barrier() __syncwarp()\n"
    "#define __builtin_amdgcn_fence(order, scope)\n" // Only those around a wave's barrier, which __syncwarp includes.
    "#define __lane_id() (((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) & 31)\n"
    "#line 1\n";

struct _hiprtcProgram {
    nvrtcProgram nvrtc;
    char *code;
    size_t bytes;
};

// MessagePack, always in its 16-bit forms.
enum { NUMBER = 0xcd, TEXT = 0xda, LIST = 0xdc, MAP = 0xde };

static void put(FILE *out, int tag, size_t number) {
    fwrite((unsigned char[]) {tag, number >> 8, number}, 3, 1, out);
}

static void putText(FILE *out, const char *text) {
    put(out, TEXT, strlen(text));
    fputs(text, out);
}

static void putKernel(FILE *out, CUfunction function) {
    const char *name;
    size_t count = 0, offset, bytes;
    cuFuncLoad(function);
    cuFuncGetName(&name, function);
    while (cuFuncGetParamInfo(function, count, &offset, &bytes) == CUDA_SUCCESS) count++;
    put(out, MAP, 2);
    putText(out, ".name"), putText(out, name);
    putText(out, ".args"), put(out, LIST, count);
    for (size_t i = 0; i < count; i++) {
        cuFuncGetParamInfo(function, i, &offset, &bytes);
        put(out, MAP, 3);
        putText(out, ".offset"), put(out, NUMBER, offset);
        putText(out, ".size"), put(out, NUMBER, bytes);
        putText(out, ".value_kind"), putText(out, "by_value");
    }
}

static void putMetadata(FILE *out, CUmodule module) {
    unsigned count = 0;
    cuModuleGetFunctionCount(&count, module);
    CUfunction functions[count + 1];
    cuModuleEnumerateFunctions(functions, count, module);
    put(out, MAP, 1);
    putText(out, "amdhsa.kernels"), put(out, LIST, count);
    for (unsigned i = 0; i < count; i++) putKernel(out, functions[i]);
}

static hiprtcResult dressUp(hiprtcProgram program, const char *cubin, size_t bytes) {
    CUmodule module;
    if (hipSetDevice(0) || cuModuleLoadData(&module, cubin)) return HIPRTC_ERROR_INTERNAL_ERROR;
    char *metadata;
    size_t metadataBytes;
    FILE *out = open_memstream(&metadata, &metadataBytes);
    putMetadata(out, module);
    fclose(out);
    cuModuleUnload(module);

    Elf64_Ehdr header = *(const Elf64_Ehdr *) cubin;
    header.e_machine = EM_AMDGPU, header.e_phoff = bytes, header.e_phnum = 1, header.e_phentsize = sizeof(Elf64_Phdr);
    Elf64_Nhdr note = {sizeof "AMDGPU", metadataBytes, NT_AMDGPU_METADATA};
    Elf64_Phdr segment = {
        .p_type = PT_NOTE, .p_offset = bytes + sizeof segment + sizeof header, .p_filesz = sizeof note + 8 + metadataBytes};
    out = open_memstream(&program->code, &program->bytes);
    fwrite(&header, sizeof header, 1, out);
    fwrite(cubin + sizeof header, bytes - sizeof header, 1, out);
    fwrite(&segment, sizeof segment, 1, out);
    fwrite(cubin, sizeof header, 1, out);
    fwrite(&note, sizeof note, 1, out);
    fwrite("AMDGPU\0", 8, 1, out);
    fwrite(metadata, metadataBytes, 1, out);
    fclose(out);
    free(metadata);
    return HIPRTC_SUCCESS;
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
    size_t bytes = ((const Elf64_Ehdr *) image)->e_phoff;
    char *cubin = memcpy(malloc(bytes), image, bytes);
    memcpy(cubin, (const char *) image + bytes + sizeof(Elf64_Phdr), sizeof(Elf64_Ehdr));
    CUresult result = cuModuleLoadData((CUmodule *) module, cubin);
    free(cubin);
    return (hipError_t) result;
}

hiprtcResult hiprtcCreateProgram(hiprtcProgram *program, const char *source, const char *name, int headerCount,
        const char **headers, const char **includeNames) {
    char *text = strcat(strcpy(malloc(sizeof PRELUDE + strlen(source)), PRELUDE), source);
    *program = calloc(1, sizeof **program);
    nvrtcResult result = nvrtcCreateProgram(&(*program)->nvrtc, text, name, headerCount, headers, includeNames);
    free(text);
    return (hiprtcResult) result;
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int count, const char **options) {
    const char *translated[count + 1];
    char architecture[64] = "-arch=";
    int kept = 0;
    for (int i = 0; i < count; i++) {
        if (strncmp(options[i], ARCHITECTURE, strlen(ARCHITECTURE)) == 0) {
            translated[kept++] = strncat(architecture, options[i] + strlen(ARCHITECTURE), 16);
        } else if (strcmp(options[i], "-ffp-contract=off") == 0) {
            translated[kept++] = "--fmad=false";
        } else if (strncmp(options[i], "-f", 2) != 0) { // The other floating-point options ask for NVRTC's defaults.
            translated[kept++] = options[i];
        }
    }
    nvrtcResult result = nvrtcCompileProgram(program->nvrtc, kept, translated);
    if (result) return (hiprtcResult) result;
    size_t bytes;
    nvrtcGetCUBINSize(program->nvrtc, &bytes);
    char *cubin = malloc(bytes);
    nvrtcGetCUBIN(program->nvrtc, cubin);
    hiprtcResult dressed = dressUp(program, cubin, bytes);
    free(cubin);
    return dressed;
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t *bytes) {
    *bytes = program->bytes;
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCode(hiprtcProgram program, char *code) {
    memcpy(code, program->code, program->bytes);
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram *program) {
    nvrtcResult result = nvrtcDestroyProgram(&(*program)->nvrtc);
    free((*program)->code);
    free(*program);
    return (hiprtcResult) result;
}

hiprtcResult hiprtcAddNameExpression(hiprtcProgram program, const char *expression) {
    return (hiprtcResult) nvrtcAddNameExpression(program->nvrtc, expression);
}

hiprtcResult hiprtcGetLoweredName(hiprtcProgram program, const char *expression, const char **name) {
    return (hiprtcResult) nvrtcGetLoweredName(program->nvrtc, expression, name);
}

hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t *bytes) {
    return (hiprtcResult) nvrtcGetProgramLogSize(program->nvrtc, bytes);
}

hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char *log) {
    return (hiprtcResult) nvrtcGetProgramLog(program->nvrtc, log);
}

const char *hiprtcGetErrorString(hiprtcResult result) {
    return nvrtcGetErrorString((nvrtcResult) result);
}
