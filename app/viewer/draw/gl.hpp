// The few OpenGL objects that the viewer uses, as values that clean up after themselves.
#pragma once

#include <epoxy/gl.h>

#include <cstdint>
#include <glm/glm.hpp>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/core/embedded.hpp"

namespace talus {

// The files of shaders/, embedded at build time.
std::span<const EmbeddedFile> shader_files();

// What has been asked of OpenGL for the scene, leaving the panels aside.
struct DrawCounters {
    std::uint64_t uploads = 0;
    std::uint64_t particle_draws = 0;
    std::uint64_t pictures = 0;
};

DrawCounters& draw_counters();

class GlObject {
public:
    GlObject() = default;
    GlObject(const GlObject&) = delete;
    GlObject& operator=(const GlObject&) = delete;

protected:
    ~GlObject() = default;
};

// While it lasts, what is drawn is mixed in by its alpha, and hides nothing.
class Blending : GlObject {
public:
    Blending();
    ~Blending();
};

// While it lasts, triangles with that side towards the eye are left out.
class Culling : GlObject {
public:
    explicit Culling(GLenum side);
    ~Culling();
};

class Texture : GlObject {
public:
    explicit Texture(GLint format, GLint filter = GL_NEAREST);
    ~Texture();

    // What it holds is lost if the size is new.
    void resize(glm::ivec2 size);
    GLuint name() const { return name_; }
    glm::ivec2 size() const { return size_; }
    bool is_depth() const { return format_ == GL_DEPTH_COMPONENT24; }

private:
    GLint format_;
    GLuint name_ = 0;
    glm::ivec2 size_{0, 0};
};

// Textures to draw into. Those of colour are the outputs of a shader, in their order.
class Framebuffer : GlObject {
public:
    Framebuffer(std::initializer_list<Texture*> textures);
    ~Framebuffer();

    // Gives its textures that size, and has what follows drawn into them.
    void draw_into(glm::ivec2 size);
    // Its first texture, stretched between two corners of the framebuffer that is drawn into.
    void copy_to(glm::ivec2 low, glm::ivec2 high) const;

private:
    std::vector<Texture*> textures_;
    GLuint name_ = 0;
    glm::ivec2 size_{0, 0};
};

// Records that a vertex shader fetches by number.
class RecordBuffer : GlObject {
public:
    explicit RecordBuffer(GLenum format);
    ~RecordBuffer();

    template <class T>
    void upload(const std::vector<T>& records) {
        upload(records.data(), records.size(), sizeof(T));
    }

    GLuint texture() const { return texture_; }
    GLuint buffer() const { return buffer_; }
    GLsizei count() const { return count_; }

private:
    void upload(const void* data, std::size_t count, std::size_t record_bytes);

    GLenum format_;
    GLuint buffer_ = 0;
    GLuint texture_ = 0;
    GLsizei count_ = 0;
};

class Program : GlObject {
public:
    // By their file names in shaders/. They may #include others from there.
    Program(std::string_view vertex, std::string_view fragment);
    ~Program();

    // Before the rest.
    void use();
    void set(const char* name, int value) const;
    void set(const char* name, float value) const;
    void set(const char* name, const glm::vec2& value) const;
    void set(const char* name, const glm::vec3& value) const;
    void set(const char* name, const glm::vec4& value) const;
    void set(const char* name, const glm::mat4& value) const;
    void bind(const char* name, GLenum target, GLuint texture);
    void bind(const char* name, const RecordBuffer& records) { bind(name, GL_TEXTURE_BUFFER, records.texture()); }
    void bind(const char* name, const Texture& texture) { bind(name, GL_TEXTURE_2D, texture.name()); }

private:
    GLuint program_;
    GLuint no_attributes_ = 0;
    GLint next_unit_ = 0;
};

// One that is compiled when it is first needed, since most scenes need few of the programs.
class LazyProgram {
public:
    LazyProgram(std::string_view vertex, std::string_view fragment) : vertex_(vertex), fragment_(fragment) {}

    Program& operator*() { return program_ ? *program_ : program_.emplace(vertex_, fragment_); }

private:
    std::string_view vertex_;
    std::string_view fragment_;
    std::optional<Program> program_;
};

// With a program that has screen.vert.
inline void draw_everywhere() { glDrawArrays(GL_TRIANGLES, 0, 3); }

}  // namespace talus
