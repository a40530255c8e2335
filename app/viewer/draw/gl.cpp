#include "app/viewer/draw/gl.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace talus {
namespace {

[[noreturn]] void refuse_shader(std::string_view name, const char* log) {
    throw std::runtime_error(fmt::format(
        "the OpenGL driver refused the shader {}; update it, or set LIBGL_ALWAYS_SOFTWARE=1\n{}", name, log));
}

void attach(GLuint program, GLenum stage, std::string_view name) {
    const std::span<const EmbeddedFile> files = shader_files();
    const auto file = std::ranges::find(files, name, &EmbeddedFile::name);
    if (file == files.end()) throw std::logic_error(fmt::format("there is no shader {}", name));
    const GLuint shader = glCreateShader(stage);
    const char* text = file->text.data();
    const auto length = static_cast<GLint>(file->text.size());
    glShaderSource(shader, 1, &text, &length);
    glCompileShader(shader);
    GLint compiled = 0;
    std::array<char, 2048> log{};
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
    glAttachShader(program, shader);
    glDeleteShader(shader);
    if (compiled == 0) refuse_shader(name, log.data());
}

}  // namespace

DrawCounters& draw_counters() {
    static DrawCounters counters;
    return counters;
}

Blending::Blending() {
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    glDepthMask(GL_FALSE);
}

Blending::~Blending() {
    glDepthMask(GL_TRUE);
    glDisable(GL_BLEND);
}

RecordBuffer::RecordBuffer(GLenum format) : format_(format) {
    glGenBuffers(1, &buffer_);
    glGenTextures(1, &texture_);
}

RecordBuffer::~RecordBuffer() {
    glDeleteTextures(1, &texture_);
    glDeleteBuffers(1, &buffer_);
}

void RecordBuffer::upload(const void* data, std::size_t count, std::size_t record_bytes) {
    GLint most = 0;
    glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &most);
    if (count > static_cast<std::size_t>(most)) {
        throw std::runtime_error(
            fmt::format("this OpenGL driver draws at most {} things of a kind; open the recording in ParaView", most));
    }
    count_ = static_cast<GLsizei>(count);
    glBindBuffer(GL_TEXTURE_BUFFER, buffer_);
    glBufferData(GL_TEXTURE_BUFFER, static_cast<GLsizeiptr>(count * record_bytes), data, GL_STREAM_DRAW);
    glBindTexture(GL_TEXTURE_BUFFER, texture_);
    glTexBuffer(GL_TEXTURE_BUFFER, format_, buffer_);
    ++draw_counters().uploads;
}

Program::Program(std::string_view vertex, std::string_view fragment) : program_(glCreateProgram()) {
    attach(program_, GL_VERTEX_SHADER, vertex);
    attach(program_, GL_FRAGMENT_SHADER, fragment);
    glLinkProgram(program_);
    GLint linked = 0;
    std::array<char, 2048> log{};
    glGetProgramiv(program_, GL_LINK_STATUS, &linked);
    glGetProgramInfoLog(program_, log.size(), nullptr, log.data());
    if (linked == 0) refuse_shader(fragment, log.data());
    glGenVertexArrays(1, &no_attributes_);
}

Program::~Program() {
    glDeleteVertexArrays(1, &no_attributes_);
    glDeleteProgram(program_);
}

void Program::use() {
    glUseProgram(program_);
    glBindVertexArray(no_attributes_);
    next_unit_ = 0;
}

void Program::set(const char* name, float value) const { glUniform1f(glGetUniformLocation(program_, name), value); }
void Program::set(const char* name, const glm::vec2& value) const {
    glUniform2fv(glGetUniformLocation(program_, name), 1, &value[0]);
}
void Program::set(const char* name, const glm::vec4& value) const {
    glUniform4fv(glGetUniformLocation(program_, name), 1, &value[0]);
}
void Program::set(const char* name, const glm::mat4& value) const {
    glUniformMatrix4fv(glGetUniformLocation(program_, name), 1, GL_FALSE, &value[0][0]);
}

void Program::bind(const char* name, GLenum target, GLuint texture) {
    glActiveTexture(GL_TEXTURE0 + static_cast<GLenum>(next_unit_));
    glBindTexture(target, texture);
    glActiveTexture(GL_TEXTURE0);
    glUniform1i(glGetUniformLocation(program_, name), next_unit_++);
}

}  // namespace talus
