#include "app/viewer/draw/gl.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>
#include <utility>

namespace talus {
namespace {

[[noreturn]] void refuse_shader(std::string_view name, const char* log) {
    throw std::runtime_error(fmt::format(
        "the OpenGL driver refused the shader {}; update it, or set LIBGL_ALWAYS_SOFTWARE=1\n{}", name, log));
}

std::string shader_source(std::string_view name) {
    const std::span<const EmbeddedFile> files = shader_files();
    const auto file = std::ranges::find(files, name, &EmbeddedFile::name);
    if (file == files.end()) throw std::logic_error(fmt::format("there is no shader {}", name));
    std::string source(file->text);
    constexpr std::string_view directive = "#include \"";
    for (std::size_t at = source.find(directive); at != std::string::npos; at = source.find(directive, at)) {
        const std::size_t first = at + directive.size();
        const std::size_t end = source.find('"', first);
        source.replace(at, end + 1 - at, shader_source(source.substr(first, end - first)));
    }
    return source;
}

void attach(GLuint program, GLenum stage, std::string_view name) {
    const GLuint shader = glCreateShader(stage);
    const std::string source = shader_source(name);
    const char* text = source.c_str();
    glShaderSource(shader, 1, &text, nullptr);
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

Culling::Culling(GLenum side) {
    glEnable(GL_CULL_FACE);
    glCullFace(side);
}

Culling::~Culling() { glDisable(GL_CULL_FACE); }

Texture::Texture(GLint format, GLint filter) : format_(format) {
    glGenTextures(1, &name_);
    glBindTexture(GL_TEXTURE_2D, name_);
    for (const GLenum which : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
        glTexParameteri(GL_TEXTURE_2D, which, filter);
    for (const GLenum wrap : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
        glTexParameteri(GL_TEXTURE_2D, wrap, GL_CLAMP_TO_EDGE);
    // Depths are read only by comparison, as shadows are.
    if (is_depth()) glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    resize({1, 1});
}

Texture::~Texture() { glDeleteTextures(1, &name_); }

void Texture::resize(glm::ivec2 size) {
    if (std::exchange(size_, size) == size) return;
    glBindTexture(GL_TEXTURE_2D, name_);
    glTexImage2D(GL_TEXTURE_2D, 0, format_, size.x, size.y, 0, is_depth() ? GL_DEPTH_COMPONENT : GL_RGBA, GL_FLOAT,
                 nullptr);
}

Framebuffer::Framebuffer(std::initializer_list<Texture*> textures) : textures_(textures) {
    glGenFramebuffers(1, &name_);
}

Framebuffer::~Framebuffer() { glDeleteFramebuffers(1, &name_); }

void Framebuffer::draw_into(glm::ivec2 size) {
    glBindFramebuffer(GL_FRAMEBUFFER, name_);
    glViewport(0, 0, size.x, size.y);
    for (Texture* texture : textures_) texture->resize(size);
    if (std::exchange(size_, size) == size) return;
    std::vector<GLenum> outputs;
    for (const Texture* texture : textures_) {
        if (!texture->is_depth()) outputs.push_back(GL_COLOR_ATTACHMENT0 + static_cast<GLenum>(outputs.size()));
        glFramebufferTexture2D(GL_FRAMEBUFFER, texture->is_depth() ? GL_DEPTH_ATTACHMENT : outputs.back(),
                               GL_TEXTURE_2D, texture->name(), 0);
    }
    if (outputs.empty()) outputs.push_back(GL_NONE);
    glDrawBuffers(static_cast<GLsizei>(outputs.size()), outputs.data());
    glReadBuffer(outputs[0]);
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        throw std::runtime_error("OpenGL cannot make a picture of this size; use a smaller window or --size");
}

void Framebuffer::copy_to(glm::ivec2 low, glm::ivec2 high) const {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, name_);
    glBlitFramebuffer(0, 0, size_.x, size_.y, low.x, low.y, high.x, high.y, GL_COLOR_BUFFER_BIT,
                      high - low == size_ ? GL_NEAREST : GL_LINEAR);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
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

void Program::set(const char* name, int value) const { glUniform1i(glGetUniformLocation(program_, name), value); }
void Program::set(const char* name, float value) const { glUniform1f(glGetUniformLocation(program_, name), value); }
void Program::set(const char* name, const glm::vec2& value) const {
    glUniform2fv(glGetUniformLocation(program_, name), 1, &value[0]);
}
void Program::set(const char* name, const glm::vec3& value) const {
    glUniform3fv(glGetUniformLocation(program_, name), 1, &value[0]);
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
